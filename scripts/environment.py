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
    run("-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", project)
    done.touch()


def run(*args: str, cwd: Path = ROOT) -> None:
    """Runs the environment's Python, and exits with its status if it fails."""
    try:
        status = subprocess.run([str(PYTHON), *args], cwd=cwd, check=False).returncode
    except KeyboardInterrupt:
        status = 130
    if status:
        sys.exit(status)
