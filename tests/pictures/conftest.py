from tests.exports.conftest import awkward, hills, ridge

__all__ = ["awkward", "hills", "ridge"]
