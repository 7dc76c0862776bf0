"""The HTTP API and the viewer. They need the `serve` extra."""
