"""A built map's answers for people and for other programs: pictures and exports."""

from hexlos.pictures.exporting import Exported, export
from hexlos.pictures.rendering import Picture, render

__all__ = ["Exported", "Picture", "export", "render"]
