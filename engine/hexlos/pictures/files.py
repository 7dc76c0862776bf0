"""The file that a picture or an export is made from, and so must never replace."""

from pathlib import Path

from hexlos.lookup import LineOfSight, Overlay


def file_of(source: object) -> Path | None:
    """The built file that answers for `source`, if there is one."""
    base = source.base if isinstance(source, Overlay) else source
    return base.path if isinstance(base, LineOfSight) else None
