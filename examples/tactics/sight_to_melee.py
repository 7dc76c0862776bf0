"""From sight to a charge to the odds: where can the knights start from, and what then?

Run it from anywhere: python examples/tactics/sight_to_melee.py
"""

from pathlib import Path

import hexlos
from hexlos import tactics
from hexlos.tactics import Battlefield, Combatant, Fight, Table, Unit

RIDGE = Path(__file__).resolve().parents[2] / "maps" / "ridge.csv"
ORCS_AT = "22.15"


def main() -> None:
    los = hexlos.build(hexlos.load(RIDGE))
    field = Battlefield(los, cm_per_hex=6)
    orcs = Unit(
        "Orcs", side="Orange", at=field.centre(ORCS_AT), facing=270, models=12, files=4, move=10
    )

    for label in ("17.13", "17.14", "17.15"):
        if not los.sees(label, ORCS_AT):
            print(f"From {label}, hex {los.explain(label, ORCS_AT).blocker} hides the orcs.")
            continue
        knights = Unit(
            "Knights", side="Blue", at=field.centre(label), facing=90, models=6, files=3, move=18
        )
        charge = tactics.charge(Table((knights, orcs), battlefield=field), "Knights", "Orcs")
        print(f"From {label}, the orcs are in sight.\n\n{tactics.describe(charge)}\n")
        if charge.legal:
            fight = Fight(
                attackers=(Combatant("Knights", 9, kind="cavalry", morale=5),),
                defenders=(Combatant("Orcs", 6, morale=4),),
                terrain=field.terrain_at(orcs.centre),
                shifts={} if charge.face == "front" else {f"{charge.face} face": 1},
            )
            print(tactics.describe(tactics.melee(fight, "waterloo-1815")))
            return


if __name__ == "__main__":
    main()
