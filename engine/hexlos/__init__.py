"""Exact line of sight between every pair of hexes on a map.

hexmap = hexlos.load("ridge.csv")
with hexlos.build(hexmap, "ridge.h5") as los:
    los.sees("12.34", "20.05")
"""

from hexlos.lazy import public_names
from hexlos.version import VERSION

__version__ = VERSION
__getattr__, __dir__, __all__ = public_names(__name__, __file__)
__all__.remove("tactics")  # `import *` leaves out what needs an extra
