"""The terrain names that hexlos knows: their usual heights, and how they are drawn."""

import re
from dataclasses import dataclass
from functools import lru_cache

OPEN = ("", "clear", "none", "open")
"""Names that are not drawn."""


@dataclass(frozen=True)
class Terrain:
    name: str
    height: int
    """In levels."""
    symbol: str
    """One of the shapes in `symbols`, or "" to be drawn as its initial."""
    colour: tuple[int, int, int]
    synonyms: str = ""
    kinds: str = ""
    """Narrower names. They follow this one, but a height for them says nothing of it."""


TERRAINS = (
    Terrain(
        "woods",
        3,
        "trees",
        (126, 182, 136),
        "wood forest woodland tree",
        "jungle rainforest copse grove thicket taiga tree_row",
    ),
    Terrain("orchard", 1, "rings", (190, 216, 138), kinds="vineyard"),
    Terrain("town", 2, "houses", (204, 158, 180), "village", "city hamlet urban suburb"),
    Terrain(
        "building",
        2,
        "houses",
        (204, 158, 180),
        "house",
        "barn farmhouse church factory castle fort fortress tower",
    ),
    Terrain("wall", 1, "", (186, 170, 170), kinds="city_wall"),
    Terrain("hedge", 1, "", (150, 190, 120), "hedgerow", "bocage"),
    Terrain("smoke", 2, "", (205, 205, 212)),
    Terrain("bridge", 0, "bridge", (176, 164, 150)),
    Terrain("water", 0, "wave", (138, 192, 234), kinds="river stream sea ocean lake creek pond"),
    Terrain("railroad", 0, "sleepers", (170, 170, 182), "railway rail"),
    Terrain("road", 0, "lanes", (196, 190, 186), kinds="track trail path street ford"),
    Terrain("marsh", 0, "reeds", (160, 206, 200), "swamp wetland bog"),
    Terrain("rubble", 0, "stones", (214, 168, 146)),
    Terrain("rough", 0, "crosses", (190, 184, 132)),
    Terrain("mud", 0, "puddles", (184, 156, 120)),
    Terrain("sand", 0, "grains", (248, 230, 176), kinds="beach desert"),
    Terrain("field", 0, "furrows", (240, 220, 130), "farmland"),
    Terrain("pavement", 0, "slabs", (220, 220, 222)),
    Terrain("grass", 0, "", (204, 226, 164), "grassland meadow", "plain pasture"),
    Terrain("clear", 0, "", (255, 255, 255), "none open"),
)
"""Among terrains of one height in a hex, the first here gives the hex its colour."""

SYNONYMS = {word: t.name for t in TERRAINS for word in (t.name, *t.synonyms.split())}
_BY_WORD = {w: t for t in TERRAINS for w in (t.name, *t.synonyms.split(), *t.kinds.split())}
DENSITIES = {
    "light": "light",
    "sparse": "light",
    "heavy": "heavy",
    "dense": "heavy",
    "ultra": "ultra",
}
_GONE = {
    *("no", "non", "not", "without", "cleared", "felled", "former"),
    *("near", "beside", "behind", "above", "below", "under", "to", "from", "for", "can"),
}
"""Words by which the thing that is named is not in the hex."""


def known(name: str) -> Terrain | None:
    """The row for a name such as "forest", "light woods" or "stone_walls"."""
    return _BY_WORD.get(broader(name)[-1])


def is_plain(name: str) -> bool:
    """Whether the table has all its words: "dense forest", but not the place "Belleau Wood"."""
    return all(word in _BY_WORD or word in DENSITIES for word in _words(name))


def usual_spelling(name: str) -> str:
    """The same thing in the table's words: "dense_forest" is "heavy woods"."""
    return " ".join(SYNONYMS.get(word, word) for word in _words(name)) or name


@lru_cache(maxsize=4096)
def broader(name: str) -> tuple[str, ...]:
    """The name, and then each that it falls back on: dense jungle, jungle, heavy woods, woods."""
    words = _words(name)
    if not words or words[-1] not in _BY_WORD or _GONE.intersection(words):
        return tuple(dict.fromkeys((name, usual_spelling(name))))
    # The tallest word counts, so that a forest road is in the woods.
    noun = max((w for w in reversed(words) if w in _BY_WORD), key=lambda w: _BY_WORD[w].height)
    row, density = _BY_WORD[noun].name, [word for word in words if word in DENSITIES]
    narrow = noun if noun not in SYNONYMS else name
    chain = (name, usual_spelling(name), narrow, " ".join([*density, row]), noun, row)
    return (*dict.fromkeys(link for link in chain if link != row), row)


def _words(name: str) -> list[str]:
    """Without digits and plurals, and with any density first: "Trees_dense_02" is heavy, tree."""
    words = [_singular(word) for word in re.findall(r"[^\W\d_]+", name.lower())]
    if "_".join(words) in _BY_WORD:
        return ["_".join(words)]
    density = [DENSITIES[word] for word in words if word in DENSITIES]
    return density + [word for word in words if word not in DENSITIES]


def _singular(word: str) -> str:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), re.sub("ies$", "y", word))
    return next((form for form in forms if form in _BY_WORD), word)
