"""The environment that the demo and test scripts make."""

import subprocess
import venv

from scripts.environment import PYTHON, VENV, link_by_relative_path


def test_a_checkout_with_an_accent_is_found_in_any_locale(tmp_path):
    checkout = tmp_path.resolve() / "Łódź"  # its UTF-8 is not even valid in Windows-1252
    engine, environment = checkout / "engine", checkout / ".venv"
    engine.mkdir(parents=True)
    (engine / "linked.py").touch()
    venv.create(environment, symlinks=PYTHON.suffix != ".exe")
    link = next(environment.glob("**/site-packages")) / "_editable_impl_hexlos.pth"
    link.write_bytes(str(engine).encode())

    link_by_relative_path(engine, environment)

    assert link.read_bytes().isascii()
    subprocess.run([environment / PYTHON.relative_to(VENV), "-c", "import linked"], check=True)
