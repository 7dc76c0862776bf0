"""The limits on a map. docs/limits.md lists them, with those of the other parts."""

MAX_SIDE = 4096
"""The most columns, and the most rows."""

MAX_HEIGHT = 16_000
"""End heights and obstacle tops lie within this many levels of 0, so that a rise fits in int16."""

MAX_ABOVE_GROUND = 2 * MAX_HEIGHT
"""The most levels of an obstacle, a wall, smoke or a unit: from the lowest ground to the limit."""

MAX_STORED_HEIGHTS = 8
"""The most unit heights whose pairs a file holds."""

MAX_POINTS = 255
"""The most hindrance in a hex, or in its smoke."""

MAX_NAME_LENGTH = 80
"""Of a terrain's name."""

MAX_NUMBER = 1_000_000_000
"""Column and row numbers lie within this of 0, so that they fit in int32."""

MAX_FINE_CELLS = 1 << 24
"""The most raster cells that a map keeps for peak-to-peak lines."""
