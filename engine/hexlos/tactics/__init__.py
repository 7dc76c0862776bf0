"""Manoeuvre, charges and melee odds, on top of line of sight.

Three calculators, each a pure function from frozen values to a verdict with its reasons:
`move`, `charge` (or a whole `charge_phase`) and `melee`. They live in tabletop/, charges/ and
combat/. docs/tactics.md is the manual.
"""

from hexlos.lazy import public_names

__getattr__, __dir__, __all__ = public_names(__name__, __file__, extra="tactics")
