"""The programs beside each reader, and the native examples in the manual, work as written."""

import re
import shutil
import subprocess
import zipfile

import pytest

import hexlos
from hexlos.readers import FILES, FOLDER
from tests.readers.asking import (
    EXAMPLES,
    ROOT,
    compile_c,
    compile_csharp,
    digits,
    manuals_example,
    run,
)
from tests.tools import tool

SUFFIXES = {"js": "mjs", "csharp": "cs"}


def copy_javascript(source, folder):
    shutil.copy(FOLDER / "hexlos.mjs", folder)
    (folder / "program.mjs").write_bytes(source.read_bytes())
    return [tool("node"), folder / "program.mjs"]


@pytest.fixture
def compiled(request, tmp_path):
    """A function from a program's source to the command that runs it."""
    compilers = {
        ".c": lambda source: compile_c(source, tmp_path, "-O0"),
        ".cs": lambda source: compile_csharp(source, tmp_path),
        ".java": lambda source: [*request.getfixturevalue("jvm"), source.stem],
        ".mjs": lambda source: copy_javascript(source, tmp_path),
    }
    return lambda source: compilers[source.suffix](source)


PROGRAMS = {"c": "sees.c", "csharp": "Sees.cs", "java": "Sees.java", "js": "sees.mjs"}


@pytest.fixture(scope="module")
def lines(ridge_file):
    """A clear line and a blocked one, from 22.15."""
    with hexlos.open(ridge_file) as los:
        seen = los.viewshed("22.15")
        ends = {"clear": int(seen.argmax()), "blocked": int(seen.argmin())}
        return {verdict: los.map.label(end) for verdict, end in ends.items()}


@pytest.mark.parametrize("language", PROGRAMS)
def test_the_usage_program(language, compiled, ridge_file, lines, tmp_path):
    program = compiled(EXAMPLES / PROGRAMS[language])
    with hexlos.open(ridge_file) as los:
        count = los.exposure()[los.map.id("22.15")]
    for verdict, end in lines.items():
        expected = f"22.15 to {end}: {verdict}\n22.15 sees {count} other hexes\n"
        assert run(*program, ridge_file, "22.15", end) == expected
    for path, end, complaint in (
        (ridge_file, "99.99", "no such hex"),
        (ROOT / "maps" / "ridge.csv", "01.01", "not a hexlos file"),
        (tmp_path / "absent.h5", "01.01", "no such file|cannot open|Could not find"),
    ):
        done = subprocess.run([*program, path, "22.15", end], capture_output=True, text=True)
        assert (done.returncode, done.stdout) == (1, "")
        assert re.fullmatch(f".*({complaint}).*\n", done.stderr)


def test_java_reads_a_map_inside_its_jar(jvm, ridge_file, lines, tmp_path):
    *java, classes = jvm
    with zipfile.ZipFile(tmp_path / "game.jar", "w", zipfile.ZIP_DEFLATED) as jar:
        for path in (ridge_file, *classes.iterdir()):
            jar.write(path, path.name)
    program = *java, jar.filename, "InJar"
    assert run(*program, "/ridge.h5", *lines.values()).split() == list(lines)
    done = subprocess.run([*program, "/absent.h5"], capture_output=True, text=True)
    assert "no such resource" in done.stderr


def bundle(*flags):
    """hexlos.mjs as esbuild bundles it, which must be with no warning."""
    command = tool("esbuild"), FOLDER / "hexlos.mjs", "--bundle", "--minify"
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
        assert.throws(() => los.seenByAtHeights([0, 1], 0.5, 0), /whole number/);
        assert.throws(() => los.viewshed(0, { max_range: 3 }), /max_range is not one of/);
        assert.throws(() => los.viewshed(0, { facing: 90 }), /together/);
        assert.throws(() => los.seenBy([0, 1], { maxRange: [3] }), /one range/);
        const game = los.live();
        assert.throws(() => game.set(0, { levels: 1 }), /levels is not one of/);
        assert.throws(() => game.set(0, { smoke: 2 }), /levels, points/);
        game.set(1, { level: 15999 });
        assert.throws(() => game.set([0, 1], { obstacle: 9 }), /above 16000/);
        assert.deepEqual([game.hex(0).obstacle, los.hex(1).level], [3, 2]);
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
def test_the_manuals_example(language, compiled, ridge_file, tmp_path):
    code = manuals_example(language)
    source = tmp_path / f"Example.{SUFFIXES.get(language, language)}"
    source.write_text(code, encoding="utf-8")
    printed = run(*compiled(source), cwd=ridge_file.parent).strip()
    assert re.search(rf"; (//|/\*) {printed}( \*/)?$", code, re.MULTILINE)


def test_the_type_declarations_fit_the_reader(ridge_file, tmp_path):
    """Every method is declared, and the manual's example passes a strict check."""
    for name in FILES["javascript"]:
        shutil.copy(FOLDER / name, tmp_path)
    (tmp_path / "names.mjs").write_text("""
        import { Game, LineOfSight } from "./hexlos.mjs";
        const los = await LineOfSight.open(process.argv[2]);
        const methods = [Game, LineOfSight].flatMap((c) => Object.getOwnPropertyNames(c.prototype));
        const fields = Object.keys(los.live().hex(0));
        const sight = los.explain(0, 200);
        const keys = (object) => JSON.stringify(Object.fromEntries(object.map((key) => [key, 0])));
        const names = [...methods, ...Object.keys(los)].filter((name) => name !== "constructor");
        console.log(`
            import type { Game as G, LineHex, Sight } from "./hexlos.mjs";
            const a: Record<keyof G, 0> = ${keys(names)};
            const b: Record<keyof Sight, 0> = ${keys(Object.keys(sight))};
            const c: Record<keyof LineHex, 0> = ${keys(Object.keys(sight.line[0]))};
            const d: Record<keyof ReturnType<G["hex"]>, 0> = ${keys(fields)};
        `);
    """)
    names = run(tool("node"), tmp_path / "names.mjs", ridge_file)
    (tmp_path / "example.mts").write_text(manuals_example("js") + names, encoding="utf-8")
    strict = (
        "--strict",
        "--noEmit",
        "--module",
        "nodenext",
        "--target",
        "es2022",
        "--skipDefaultLibCheck",
    )
    run(tool("tsc"), *strict, "example.mts", cwd=tmp_path)
