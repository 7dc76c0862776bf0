"""The programs beside each reader, and the native examples in the manual, work as written."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import hexlos
from tests.examples.readers import READERS, ROOT, compile_c, compile_java, missing, run, tool

PROGRAMS = {
    "c": lambda folder: compile_c(READERS / "c" / "sees.c", folder),
    "java": lambda folder: compile_java(READERS / "java" / "Sees.java", folder),
    "javascript": lambda folder: [tool("node"), READERS / "javascript" / "sees.mjs"],
}


@pytest.fixture(scope="module")
def ridge_files(ridge_file, tmp_path_factory):
    older = tmp_path_factory.mktemp("older") / ridge_file.name
    with hexlos.open(ridge_file) as los:
        hexlos.build(replace(los.map, walls={}), older, rules=los.rules, format=1).close()
    return {1: older, 2: ridge_file}


@pytest.fixture(scope="module")
def lines(ridge_file):
    """A clear line and a blocked one, from 22.15."""
    with hexlos.open(ridge_file) as los:
        seen = los.viewshed("22.15")
        ends = {"clear": int(seen.argmax()), "blocked": int(seen.argmin())}
        return {verdict: los.map.label(end) for verdict, end in ends.items()}


@pytest.mark.parametrize("language", PROGRAMS)
def test_the_usage_program(language, ridge_files, version, lines, tmp_path):
    ridge_file = ridge_files[version]
    program = PROGRAMS[language](tmp_path)
    with hexlos.open(ridge_file) as los:
        count = los.exposure()[los.map.id("22.15")]
    for verdict, end in lines.items():
        expected = f"22.15 to {end}: {verdict}\n22.15 sees {count} other hexes\n"
        assert run(*program, ridge_file, "22.15", end) == expected
    for path, end, complaint in (
        (ridge_file, "99.99", "no such hex"),
        (ROOT / "maps" / "ridge.csv", "01.01", "not a hexlos file"),
        (tmp_path / "absent.h5", "01.01", "no such file|cannot open"),
    ):
        done = subprocess.run([*program, path, "22.15", end], capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (1, "")
        assert re.fullmatch(f".*({complaint}).*\n", done.stderr)


def test_the_web_page(browser_page, ridge_files, version, lines):
    browser_page.set_input_files("[name=file]", ridge_files[version])
    browser_page.fill("[name=from]", "22.15")
    for answer, end in (lines | {"no such hex: 99.99": "99.99"}).items():
        browser_page.fill("[name=to]", end)
        browser_page.evaluate("document.querySelector('output').value = ''")
        browser_page.click("button")
        assert browser_page.inner_text("output:not(:empty)") == answer


@pytest.mark.parametrize("language", ["c", "js", "java"])
def test_the_manuals_example(language, ridge_files, version, tmp_path):
    ridge_file = ridge_files[version]
    page = (ROOT / "docs" / "readers.md").read_text(encoding="utf-8")
    [code] = re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    source = tmp_path / f"Example.{'mjs' if language == 'js' else language}"
    source.write_text(code, encoding="utf-8")
    shutil.copy(ridge_file, tmp_path)
    shutil.copy(READERS / "javascript" / "hexlos.mjs", tmp_path)
    if language == "js":
        program = [tool("node"), source]
    else:
        program = {"c": compile_c, "java": compile_java}[language](source, tmp_path)
    with hexlos.open(ridge_file) as los:
        verdict = "clear" if los.sees("22.15", "25.12") else "blocked"
    assert run(*program, cwd=tmp_path) == f"{verdict}\n"


@pytest.mark.parametrize(
    ("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_a_missing_tool_is_a_failure_only_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="needs cc") as raised:
        missing("cc")
    assert raised.type is outcome
