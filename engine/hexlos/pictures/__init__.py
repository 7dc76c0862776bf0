"""Pictures of a map and its answers, as images and on paper. Start at `rendering`."""
