"""Pictures of a map and its answers. `export` is offered here too, beside `render`."""

from hexlos.exports import Exported, export
from hexlos.pictures.rendering import Picture, render

__all__ = ["Exported", "Picture", "export", "render"]
