"""Sets the project up, builds the Jacksboro map, and asks it a few questions."""

from environment import PYTHON, ROOT, prepare, run

BUILT, PICTURE = "out/jacksboro.h5", "out/jacksboro.png"
HILLTOP, VALLEY, BEHIND_A_RIDGE = "176.193", "192.121", "178.187"


def hexlos(*args: str) -> None:
    print(f"\n$ hexlos {' '.join(args)}", flush=True)
    run("-m", "hexlos", *args)


if __name__ == "__main__":
    prepare()
    (ROOT / "out").mkdir(exist_ok=True)
    hexlos("build", "maps/jacksboro.tif", "-o", BUILT)
    hexlos("sees", BUILT, HILLTOP, VALLEY)
    hexlos("sees", BUILT, HILLTOP, BEHIND_A_RIDGE)
    hexlos("explain", BUILT, HILLTOP, BEHIND_A_RIDGE)
    hexlos("render", BUILT, "-o", PICTURE, "--from", HILLTOP)
    print(f"\nOpen {ROOT / PICTURE} to see the view from {HILLTOP}.")
    print(f"For more, run: {PYTHON.relative_to(ROOT).with_name('hexlos')} --help")
