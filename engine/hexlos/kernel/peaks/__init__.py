"""The blocks of peak-to-peak lines, which share no geometry, but learn from each other."""
