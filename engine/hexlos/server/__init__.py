"""JSON requests, and the two ways in: a pipe, and HTTP with the viewer.

Only `app`, `guard` and `listening` need the `serve` extra.
"""
