"""Programs written against hexlos 1.0 run as they were. Never edit those in release-1.0/."""

import re
import runpy
import shutil
import sys
from pathlib import Path

import pytest

import hexlos
from tests.docs.blocks import copy_samples, run_blocks

RELEASE = Path(__file__).with_name("release-1.0")
_, *_SECTIONS = re.split(
    r"^## (.*)", (RELEASE / "manual.md").read_text("utf-8"), flags=re.MULTILINE
)
PAGES = dict(zip(_SECTIONS[::2], _SECTIONS[1::2], strict=True))


@pytest.fixture(autouse=True)
def in_its_checkout(tmp_path, monkeypatch):
    """The release's folder holds only the samples that differ from today's."""
    copy_samples(tmp_path)
    shutil.copytree(RELEASE, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("page", PAGES)
def test_the_manuals_examples_run(page, cli):
    run_blocks(PAGES[page], page, cli)


def test_the_bot_answers_as_it_did(capsys, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["bot.py", "--posts", "2"])
    runpy.run_path("examples/bot.py", run_name="__main__")
    assert capsys.readouterr().out == (RELEASE / "bot.txt").read_text()


def test_passing_the_released_default_for_observers_is_leaving_it_out():
    los = hexlos.build(hexlos.HexMap.from_arrays([[0, 5, 0]]))
    assert hexlos.export(los, "all.npy", observers=()).holds == "matrix"
    assert hexlos.render(los, observers=()).shows == "map"


def test_flags_in_place_of_ids_raise_the_class_that_they_did():
    with pytest.raises(hexlos.UnknownHex):
        hexlos.HexMap.from_arrays([[0, 5, 0]]).ids([True, False])
