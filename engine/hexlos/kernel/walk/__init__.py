"""Lines that no horizon can answer, walked one at a time."""
