"""Maps and answers, written in the formats of other programs."""

from hexlos.exports.exporting import Exported, export

__all__ = ["Exported", "export"]
