"""Runs hexlos on Windows Python (under Wine) and on AArch64 (under QEMU), from x86-64 Linux.

It needs micromamba, and Debian's wine, wine64 and qemu-user-static. Each platform is set up
under out/platforms, and again whenever pyproject.toml changes.

    python scripts/platforms.py                    # everything: this takes an hour or more
    python scripts/platforms.py windows tests/cli  # one platform; further arguments go to pytest
    python scripts/platforms.py maps               # the same maps everywhere, compared

To keep a log, pipe it through tee: under Wine, Python does not start if its output is a file.
"""

import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from environment import PYTHON, ROOT, prepare

FOLDER = ROOT / "out" / "platforms"
WINDOWS, ARM = FOLDER / "windows", FOLDER / "arm"


@dataclass
class Platform:
    folder: Path
    conda: list[str]  # what micromamba is asked for, beside Python
    packages: list[str]  # what pip is asked for, beside hexlos
    wheel_tags: list[str]
    site_packages: str
    first: list[list[str]]  # commands to run once
    python: list[str]
    variables: dict[str, str]
    tests: list[str]

    def run(self, *command: str, **options: object) -> subprocess.CompletedProcess[str]:
        # OpenBLAS aborts on the name of another processor.
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        variables = inherited | self.variables
        return subprocess.run(command, cwd=ROOT, env=variables, text=True, **options)

    def set_up(self) -> None:
        done, prefix = self.folder / "done", self.folder / "python"
        wanted = (ROOT / "pyproject.toml").read_bytes()
        if done.exists() and done.read_bytes() == wanted:
            return
        create = ["micromamba", "create", "--yes", "--quiet", "--prefix", str(prefix)]
        self.run(*create, "--channel=conda-forge", "python=3.11", *self.conda, check=True)
        install = [str(PYTHON), "-m", "pip", "install", "--quiet", "--no-compile", "--upgrade"]
        install += ["--only-binary=:all:", "--python-version=3.11"]
        install += [f"--platform={tag}" for tag in self.wheel_tags]
        install += [f"--target={prefix / self.site_packages}"]
        self.run(*install, ".[test]", *self.packages, check=True)
        for command in self.first:
            self.run(*command, check=True)
        done.write_bytes(wanted)

    def passes(self, *arguments: str) -> bool:
        return not self.run(*self.python, "-m", "pytest", *(arguments or self.tests)).returncode


PLATFORMS = {
    "windows": Platform(
        WINDOWS,
        conda=["--platform=win-64"],
        # pip reads markers for the host, so it would leave out what only Windows needs. And a
        # later pydantic needs bcryptprimitives.dll, which Wine 8 lacks.
        packages=["colorama", "tzdata", "pydantic==2.7.1"],
        wheel_tags=["win_amd64"],
        site_packages="Lib/site-packages",
        first=[["wineboot", "--init"], ["wine", "winecfg", "-v", "win10"]],
        python=["wine", str(WINDOWS / "python/python.exe")],
        variables={
            "WINEPREFIX": str(WINDOWS / "wine"),
            "WINEDEBUG": "-all",
            # No .NET or browser to download. NumPy aborts on Wine's own C library.
            "WINEDLLOVERRIDES": "mscoree,mshtml=;ucrtbase=n,b",
            "PYTHONPATH": f"Z:{ROOT / 'engine'}",
            "NUMBA_CACHE_DIR": f"Z:{WINDOWS / 'kernels'}",
        },
        tests=["tests"],
    ),
    "arm": Platform(
        ARM,
        conda=["--platform=linux-aarch64", "sysroot_linux-aarch64=2.28", "libstdcxx"],
        packages=[],
        wheel_tags=[f"manylinux{glibc}_aarch64" for glibc in ("_2_28", "_2_27", "_2_26", "2014")],
        site_packages="lib/python3.11/site-packages",
        first=[],
        python=["qemu-aarch64-static", str(ARM / "python/bin/python")],
        variables={
            "QEMU_CPU": "neoverse-n1",
            "QEMU_LD_PREFIX": str(ARM / "python/aarch64-conda-linux-gnu/sysroot"),
            "PYTHONPATH": str(ROOT / "engine"),
            "NUMBA_CACHE_DIR": str(ARM / "kernels"),
        },
        # This Python cannot start another, which rules out the tests that do.
        tests=["tests/kernel/test_twin.py", "tests/store", "tests/compatibility/test_old_files.py"],
    ),
}


def same_maps() -> bool:
    """Whether every platform prints what this one does for `same_maps.py`."""
    script = "scripts/same_maps.py"
    expected = subprocess.check_output([PYTHON, script], cwd=ROOT, text=True).splitlines()
    same = True
    for name, platform in PLATFORMS.items():
        output = platform.run(*platform.python, script, stdout=subprocess.PIPE, check=True).stdout
        differing = sorted(set(expected) ^ set(output.splitlines()))
        print(f"{name}: {len(differing)} of {len(expected)} lines differ", *differing, sep="\n")
        same &= not differing
    return same


if __name__ == "__main__":
    jobs = sys.argv[1:2] or [*PLATFORMS, "maps"]
    if jobs[0] not in [*PLATFORMS, "maps"]:
        sys.exit(__doc__)
    prepare()
    for name, platform in PLATFORMS.items():
        if name in jobs or "maps" in jobs:
            platform.set_up()
    passed = [same_maps() if j == "maps" else PLATFORMS[j].passes(*sys.argv[2:]) for j in jobs]
    sys.exit(not all(passed))
