"""The 64 observers of a tile, a vector lane each: their map, their lines, and their answers."""
