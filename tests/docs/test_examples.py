"""Runs the manual's examples: `python` blocks, and the `$ hexlos` lines of `console` blocks."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *ROOT.glob("[em]*/README.md")]
BLOCK = re.compile(r"^```(python|console)\n(.*?)^```", re.DOTALL | re.MULTILINE)
RUNNABLE = [page for page in PAGES if BLOCK.search(page.read_text(encoding="utf-8"))]


def name(page):
    return page.relative_to(ROOT).as_posix()


def steady_lines(text):
    return [line.rstrip() for line in text.strip().splitlines() if not line.startswith("Time ")]


@pytest.mark.parametrize("page", RUNNABLE, ids=name)
def test_examples_run_and_print_what_the_page_shows(page, cli, tmp_path, monkeypatch):
    for folder in ("maps", "examples"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for language, code in BLOCK.findall(page.read_text(encoding="utf-8")):
        if language == "python":
            exec(compile(code, name(page), "exec"), namespace)
            continue
        for command, shown in re.findall(
            r"^\$ hexlos (.*)\n((?:(?!\$ ).*\n)*)", code, re.MULTILINE
        ):
            result = cli(*shlex.split(command, comments=True))
            assert result.exit_code == 0, f"hexlos {command}: {result.stderr}"
            if shown.strip():
                assert steady_lines(result.stdout) == steady_lines(shown), command


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.DOTALL)
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [
        page.name for page in ROOT.glob("docs/*.md") if f"(docs/{page.name})" not in readme
    ] == []
