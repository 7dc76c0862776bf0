"""The sight rule: its record, its slope tables and tests, and the plain test of one line."""

from hexlos.rules.options import Rules
from hexlos.rules.sets import CLOSE_RANGE, RULE_SETS
from hexlos.rules.sight import LineHex, LineWall, Sight

__all__ = ["CLOSE_RANGE", "RULE_SETS", "LineHex", "LineWall", "Rules", "Sight"]
