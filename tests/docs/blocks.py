"""Runs a page's `python` blocks, and the `$ hexlos` lines of its `console` blocks."""

import re
import shlex
import shutil
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)


def copy_samples(folder):
    for samples in ("maps", "examples"):
        shutil.copytree(ROOT / samples, folder / samples)


def steady_lines(text):
    return [line.rstrip() for line in text.strip().splitlines() if not line.startswith("Time ")]


def run_blocks(text, name, cli):
    """In the current folder. Where the page shows what a command prints, it must print that."""
    namespace = {"__name__": "example"}
    for language, code in BLOCK.findall(text):
        if language == "python":
            exec(compile(code, name, "exec"), namespace)
            continue
        for command, shown in re.findall(
            r"^\$ hexlos (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE
        ):
            result = cli(*shlex.split(command, comments=True))
            assert result.exit_code == 0, f"hexlos {command}: {result.stderr}"
            if shown.strip():
                assert steady_lines(result.stdout) == steady_lines(shown), command
