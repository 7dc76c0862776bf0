"""Users' files: reading text and TOML, and writing a file whole or not at all."""
