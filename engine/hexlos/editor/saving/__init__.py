"""Writes changes into the text of a user's file, and leaves the rest as it was typed."""
