"""The readers for other languages. Each is one file, which `hexlos reader` copies out."""

from pathlib import Path

FOLDER = Path(__file__).parent

FILES = {
    "javascript": ("hexlos.mjs", "hexlos.d.mts"),
    "c": ("hexlos.h",),
    "csharp": ("LineOfSight.cs",),
    "java": ("LineOfSight.java",),
}
"""By language: the reader, and any type declarations."""
