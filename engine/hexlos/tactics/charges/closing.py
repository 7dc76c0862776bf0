"""After contact, a charger closes up square to the face that it charged."""

from dataclasses import replace

import numpy as np

from hexlos.tactics.charges import zones
from hexlos.tactics.charges.zones import Face
from hexlos.tactics.tabletop.sweeps import Block
from hexlos.tactics.tabletop.table import Table
from hexlos.tactics.tabletop.units import Point, Unit


def close_up(table: Table, charger: Unit, target: Unit, face: Face, contact: Point) -> Unit | None:
    """The charger with its front flat against the face; None if there is no room.

    It swings about the point of contact. Then it slides along the face, keeping that point on its
    front, as little as brings the most of the two edges together.
    """
    half = charger.frontage / 2
    facing = target.facing + 90 * zones.FACES.index(face) + 180
    # Places along the face are counted to the charger's right, from the point of contact.
    centred = replace(charger, at=contact, facing=facing % 360)
    swung = -charger.to_own(contact)[0]
    left, right = np.sort(centred.to_own(zones.face_edge(target, face))[:, 0])

    # Sliding is an advance, for a block that faces sideways.
    sliding = centred.placed((-half, 0)).turned_by(1)
    solid, _ = table.around(sliding, charger.frontage)
    meets, leaves = Block(sliding.frontage, sliding.depth).advance_spans(solid.corners)
    beside_others = np.concatenate([meets, leaves]) - half
    places = np.clip([swung, left + half, right - half, *beside_others], -half, half)

    def merit(place: float) -> tuple[float, float]:
        together = min(place + half, right) - max(place - half, left)
        return -round(together, 6), abs(place - swung)

    units = (centred.placed((place, 0)) for place in sorted(set(places.tolist()), key=merit))
    return next((unit for unit in units if not table.overlaps(unit)), None)
