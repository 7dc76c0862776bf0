"""The parts of a picture. Sizes are in pixels unless they say otherwise."""
