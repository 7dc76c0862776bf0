"""Runs the `>>>` examples in the engine's docstrings."""

import doctest
import importlib
import shutil
from pathlib import Path

import numpy as np
import pytest

import hexlos

ROOT = Path(__file__).resolve().parents[2]
ENGINE = ROOT / "engine"
MODULES = [
    ".".join(file.relative_to(ENGINE).with_suffix("").parts).removesuffix(".__init__")
    for file in sorted(ENGINE.rglob("*.py"))
    if b">>> " in file.read_bytes()
]


@pytest.mark.parametrize("module", MODULES)
def test_examples_print_what_they_show(module, tmp_path, monkeypatch):
    for folder in ("maps", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    names = {"hexlos": hexlos, "np": np}
    failed, attempted = doctest.testmod(importlib.import_module(module), extraglobs=names)
    assert (failed, attempted > 0) == (0, True)
