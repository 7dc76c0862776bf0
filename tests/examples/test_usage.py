"""The programs beside each reader, and the native examples in the manual, work as written."""

import re
import shutil
import subprocess
from dataclasses import replace

import pytest

import hexlos
from tests.examples.readers import (
    DRIVERS,
    READERS,
    ROOT,
    compile_c,
    compile_csharp,
    compile_java,
    digits,
    missing,
    run,
    tool,
)

SUFFIXES = {"js": "mjs", "csharp": "cs"}
PROGRAMS = {
    "c": lambda folder: compile_c(READERS / "c" / "sees.c", folder),
    "csharp": lambda folder: compile_csharp(READERS / "csharp" / "Sees.cs", folder),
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
def test_the_usage_program(language, ridge_files, lines, tmp_path):
    program = PROGRAMS[language](tmp_path)
    for ridge_file in ridge_files.values():
        with hexlos.open(ridge_file) as los:
            count = los.exposure()[los.map.id("22.15")]
        for verdict, end in lines.items():
            expected = f"22.15 to {end}: {verdict}\n22.15 sees {count} other hexes\n"
            assert run(*program, ridge_file, "22.15", end) == expected
    for path, end, complaint in (
        (ridge_files[2], "99.99", "no such hex"),
        (ROOT / "maps" / "ridge.csv", "01.01", "not a hexlos file"),
        (tmp_path / "absent.h5", "01.01", "no such file|cannot open|Could not find"),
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


def test_java_reads_a_map_inside_its_jar(ridge_file, lines, tmp_path):
    classes, jar = tmp_path / "classes", tmp_path / "game.jar"
    classes.mkdir()
    java, *_ = compile_java(DRIVERS / "InJar.java", classes)
    shutil.copy(ridge_file, classes / "ridge.h5")
    run(tool("jar"), "cfe", jar, "InJar", "-C", classes, ".")
    shutil.rmtree(classes)
    assert run(java, "-jar", jar, "/ridge.h5", *lines.values()).split() == list(lines)
    done = subprocess.run([java, "-jar", jar, "/absent.h5"], capture_output=True, text=True)
    assert "no such resource" in done.stderr


def bundle(*flags):
    """hexlos.mjs as esbuild bundles it, which must be with no warning."""
    command = tool("esbuild"), READERS / "javascript" / "hexlos.mjs", "--bundle", "--minify"
    done = subprocess.run([*command, "--log-level=warning", *flags], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.mark.parametrize("kind", ["iife", "esm"])
def test_a_bundle_for_a_browser(browser_page, ridge_file, lines, kind):
    code = bundle(f"--format={kind}", "--global-name=hexlos")
    if kind == "iife":
        code += "export const { LineOfSight } = hexlos;"
    script = """async ([code, path, ends]) => {
        const url = URL.createObjectURL(new Blob([code], { type: "text/javascript" }));
        const { LineOfSight } = await import(url);
        const response = await fetch("/file?" + encodeURIComponent(path));
        const los = LineOfSight.fromBytes(await response.arrayBuffer());
        const refusal = await LineOfSight.open(path).catch((error) => error.message);
        return [...ends.map((end) => los.sees("22.15", end)), refusal];
    }"""
    answers = browser_page.evaluate(script, [code, str(ridge_file), list(lines.values())])
    assert answers == [True, False, "`open` needs Node; in a browser, use `fromBytes`"]


def test_javascript_bundled_for_node_opens_a_file_and_misreads_no_argument(ridge_file, tmp_path):
    (tmp_path / "hexlos.mjs").write_text(bundle("--format=esm", "--platform=node"))
    (tmp_path / "game.mjs").write_text("""
        import assert from "node:assert/strict";
        import { LineOfSight } from "./hexlos.mjs";
        const los = await LineOfSight.open(process.argv[2]);
        assert.throws(() => los.seenBy("22.15"), TypeError);
        assert.throws(() => los.seenBy(los.viewshed("22.15")), TypeError);
        assert.throws(() => los.seenByAtHeights([0, 1], [0], 0), /one height/);
        assert.throws(() => los.seenByAtHeights([0, 1], 7, 0), /height: 7; it has 0/);
        assert.throws(() => los.sees(0, 1, 0, 0), /call seesAtHeights/);
        assert.throws(() => los.viewshed(0, 0, 0), /call viewshedAtHeights/);
        assert.throws(() => los.seenBy([0], [0], 0), /call seenByAtHeights/);
        const ids = [0, 500, 1107];
        for (const method of [los.has, los.label, los.viewshed, los.sees.bind(los, 984)]) {
            const answers = ids.map((id) => method.call(los, id));
            assert.deepEqual(ids.map(method, los), answers);
            assert.deepEqual(Array.from(ids, method, los), answers);
        }
        console.log(los.seenBy(new Set(["22.15", 0])).join(""));
    """)
    with hexlos.open(ridge_file) as los:
        seen = digits(los.seen_by(["22.15", 0]))
    assert run(tool("node"), tmp_path / "game.mjs", ridge_file) == f"{seen}\n"


@pytest.mark.parametrize("language", ["c", "csharp", "js", "java"])
def test_the_manuals_example(language, ridge_files, tmp_path):
    page = (ROOT / "docs" / "readers.md").read_text(encoding="utf-8")
    [code] = re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    source = tmp_path / f"Example.{SUFFIXES.get(language, language)}"
    source.write_text(code, encoding="utf-8")
    shutil.copy(READERS / "javascript" / "hexlos.mjs", tmp_path)
    if language == "js":
        program = [tool("node"), source]
    else:
        compilers = {"c": compile_c, "csharp": compile_csharp, "java": compile_java}
        program = compilers[language](source, tmp_path)
    for ridge_file in ridge_files.values():
        with hexlos.open(ridge_file) as los:
            verdict = "clear" if los.sees("22.15", "25.12") else "blocked"
        assert run(*program, cwd=ridge_file.parent) == f"{verdict}\n"


@pytest.mark.parametrize(
    ("ci", "outcome"), [("true", pytest.fail.Exception), ("", pytest.skip.Exception)]
)
def test_a_missing_tool_is_a_failure_only_in_ci(monkeypatch, ci, outcome):
    monkeypatch.setenv("CI", ci)
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception), match="needs cc") as raised:
        missing("cc")
    assert raised.type is outcome
