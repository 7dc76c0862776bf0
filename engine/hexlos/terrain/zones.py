"""How text names a zone: a set of hexes that a map keeps under a name."""

from hexlos.grid import NOWHERE, Labels


def zone_key(name: str) -> str:
    """Its key in `HexMap.zones`."""
    return name.strip().removeprefix("@").strip().casefold()


def names_a_zone(text: object, labels: Labels) -> bool:
    """A hex whose own label begins with @ comes first."""
    return isinstance(text, str) and text[:1] == "@" and labels.find(text) == NOWHERE
