"""Compiles the native readers, and asks them questions through the programs in drivers/.

A request is a line, and so is its answer. A refusal is answered with the reader's message.

    open PATH     ROWS COLS; if it fails, later requests are answered "not open"
    pairs         a character for each pair of ids: 1, 0, - for a hole, or ! for damage
    sees A B      1 or 0
    viewshed A    a 1 or a 0 for each id
    id LABEL      an id
    at COL ROW    an id
    label A       a label
"""

import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).resolve().parents[2]
READERS = ROOT / "examples" / "readers"
DRIVERS = Path(__file__).resolve().parent / "drivers"

NO_SUCH_HEX = "no such hex"
DAMAGED = "the file is damaged"

SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
ORIGIN = "http://localhost"  # the page's requests are answered by Playwright; none is sent


def missing(what):
    """A user without a tool skips its tests, but CI must run them all."""
    stop = pytest.fail if os.environ.get("CI", "").lower() == "true" else pytest.skip
    stop(f"this test needs {what}, which is not installed")


def tool(*names):
    return next(filter(None, map(shutil.which, names)), None) or missing(" or ".join(names))


def run(*command, **options):
    """The output of a command, which must succeed."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def compile_c(source, folder, *flags, cpp=False):
    if cpp:
        compiler = tool("c++", "g++", "clang++"), "-x", "c++", "-std=c++11"
    else:
        compiler = tool("cc", "gcc", "clang"), "-std=c99"
    warnings = "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror"
    program = folder / f"{source.stem}.exe"
    run(*compiler, "-O2", *warnings, *flags, "-I", READERS / "c", source, "-o", program)
    return [program]


def compile_sanitized(source, folder, *flags):
    empty = folder / "empty.c"
    empty.write_text("int main(void) { return 0; }\n")
    probe = [tool("cc", "gcc", "clang"), *SANITIZERS, empty, "-o", folder / "empty.exe"]
    if subprocess.run(probe, capture_output=True).returncode:
        missing("the C compiler's address sanitizer")
    return compile_c(source, folder, *SANITIZERS, *flags)


def compile_java(source, folder):
    sources = READERS / "java" / "LineOfSight.java", source
    run(tool("javac"), "--release", "8", "-Xlint:all,-options", "-Werror", "-d", folder, *sources)
    return [tool("java"), "-cp", folder, source.stem]


def through_pipe(*command):
    """A function from requests to their answers."""
    return lambda requests: run(*command, input="\n".join([*requests, ""])).splitlines()


def serve_checkout(page):
    """Gives a page the checkout's files by their paths, and any other as /file?PATH."""

    def serve(route):
        url = urlsplit(route.request.url)
        path = Path(unquote(url.query)) if url.path == "/file" else ROOT / url.path[1:]
        kind = {".mjs": "text/javascript", ".html": "text/html"}.get(path.suffix)
        route.fulfill(body=path.read_bytes(), content_type=kind or "application/octet-stream")

    page.route("**/*", serve)
    page.goto(f"{ORIGIN}/examples/readers/javascript/sees.html")


def through_page(page):
    # One string each way, since Playwright is slow to carry a long list.
    script = """async (requests) => {
        const { answerAll, LineOfSight } = await import("/tests/examples/drivers/drive.mjs");
        const answers = await answerAll(JSON.parse(requests), async (path) => {
            const response = await fetch("/file?" + encodeURIComponent(path));
            return LineOfSight.fromBytes(await response.arrayBuffer());
        });
        return JSON.stringify(answers);
    }"""
    return lambda requests: json.loads(page.evaluate(script, json.dumps(requests)))
