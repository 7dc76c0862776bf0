"""Makes the project's virtual environment, `.venv`, with nothing but Python."""

import hashlib
import os
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")


def prepare(*extras: str) -> None:
    """Installs the project and these extras, unless that is done already."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("hexlos needs Python 3.11 or later")
    sys.stdout.reconfigure(errors="backslashreplace")  # a folder's name outside the code page
    # The install points at this folder, so a moved checkout needs it again.
    wanted = (ROOT / "pyproject.toml").read_bytes() + os.fsencode(ROOT) + " ".join(extras).encode()
    done = VENV / f"installed-{hashlib.sha256(wanted).hexdigest()[:16]}"
    if PYTHON.exists() and done.exists():
        return
    if not (PYTHON.exists() and any(VENV.glob("installed-*"))):
        print(f"Making a virtual environment in {VENV}", flush=True)
        venv.create(VENV, with_pip=True, clear=True, symlinks=os.name != "nt")
    print("Installing hexlos and what it needs. This takes a minute, once.", flush=True)
    project = f".[{','.join(extras)}]" if extras else "."
    # On an older Mac, the newest release of a package may have no wheel.
    quiet_wheels = ("--quiet", "--disable-pip-version-check", "--prefer-binary")
    run("-m", "pip", "install", *quiet_wheels, "--editable", project)
    link_by_relative_path(ROOT / "engine", VENV)
    done.touch()


def link_by_relative_path(engine: Path, environment: Path) -> None:
    """Leaves the checkout's own name, which may have accents, out of the editable install's link.

    That file is written in UTF-8, but Python 3.11 on Windows reads it in the locale's encoding.
    """
    for link in environment.glob("**/site-packages/*hexlos.pth"):
        link.write_text(os.path.relpath(engine, link.parent.resolve()), encoding="ascii")


def run(*args: str, cwd: Path = ROOT) -> None:
    """Runs the environment's Python, and exits with its status if it fails."""
    try:
        status = subprocess.run([str(PYTHON), *args], cwd=cwd, check=False).returncode
    except KeyboardInterrupt:
        status = 130
    if status:
        sys.exit(status)
