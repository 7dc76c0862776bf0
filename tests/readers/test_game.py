"""The browser game in examples/, set up as its README says and played to a win."""

import shutil

import pytest

from tests.readers.asking import ORIGIN, ROOT, serve

COLS = 18


@pytest.fixture
def page(browser, cli, tmp_path):
    shutil.copytree(ROOT / "examples" / "game", tmp_path, dirs_exist_ok=True)
    assert cli("reader", "javascript", "-o", tmp_path, "--force").exit_code == 0
    built = cli("build", tmp_path / "village.csv", "--no-matrix", "-o", tmp_path / "village.h5")
    assert (built.exit_code, "Warning" in built.stderr) == (0, False)
    page, errors = browser.new_page(), []
    page.on("pageerror", lambda error: errors.append(error))
    serve(page, tmp_path)
    page.goto(f"{ORIGIN}/index.html")
    yield page
    assert errors == []


def hex_at(page, label):
    col, row = map(int, label.split("."))
    return page.locator(f'[data-hex="{row * COLS + col}"]')


def tip(page, label):
    hex_at(page, label).hover()
    return page.inner_text("#tip")


def play(page, moves):
    for move in moves.split():
        (page.locator(f"#{move}") if move.isalpha() else hex_at(page, move)).click()
    return page.inner_text("#status")


def test_a_whole_game(page):
    assert "Blocked by the hill in 06.08" in tip(page, "09.08")
    assert "Height 5" in play(page, "climb climb 04.07 07.07 10.08 11.08")
    assert "hindrance of 1 in 15.08" in tip(page, "16.09")
    assert "The tank burns" in play(page, "16.09")
    assert "Blocked by the building in 11.06" in tip(page, "12.05")
    assert "The building falls" in play(page, "11.06")
    assert "hindrance of 2 in 11.06" in tip(page, "12.05")
    play(page, "undo")
    assert "Blocked by the building in 11.06" in tip(page, "12.05")
    assert hex_at(page, "12.07").locator("circle").count() == 0
    play(page, "11.06 12.05")
    assert hex_at(page, "12.07").locator("circle").count() == 1  # the smoke has drifted
    assert "Hit by the tank in 13.02" in play(page, "12.07")
    assert "You have won" in play(page, "13.02")
