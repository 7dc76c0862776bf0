"""Compiles the native readers, and asks them questions through the programs in drivers/.

A request is a line, and so is its answer. A refusal is answered with the reader's message.

The drivers only make the calls: what to ask, and what is right, is in Python, once for them all.

    open PATH                    ROWS COLS; if it fails, later requests are answered "not open"
    load PATH                    the same, from the file's bytes
    heights                      those that are stored
    id LABEL, at COL ROW         an id
    label A                      a label
    distance A B                 a number
    pairs FROM TO                at these heights, for each pair of ids: 1, 0, or - for a hole
    sees A B                     1 or 0
    viewshed A, seen_by A...     a 1 or a 0 for each id
    sees_at A B FROM TO          the same three, with heights
    viewshed_at A FROM TO
    seen_by_at A... FROM... TO
"""

import base64
import json
import os
import shutil
import subprocess
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
READERS = ROOT / "examples" / "readers"
DRIVERS = Path(__file__).resolve().parent / "drivers"

NO_SUCH_HEX = "no such hex"
NO_SUCH_HEIGHT = "the file does not store that height"
DAMAGED = "the file is damaged"

SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
BRIEF_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")  # less CPU for a short run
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
    return compile_c(source, folder, *SANITIZERS, "-O1", *flags)


def compile_java(source, folder):
    sources = READERS / "java" / "LineOfSight.java", source
    strict = "--release", "8", "-Xlint:all,-options", "-Werror"
    run(tool("javac"), *(f"-J{flag}" for flag in BRIEF_JVM), *strict, "-d", folder, *sources)
    return [tool("java"), *BRIEF_JVM, "-cp", folder, source.stem]


def compile_csharp(source, folder):
    """With checked arithmetic, which a game's project may ask for, and only the core libraries."""
    sources, program = (READERS / "csharp" / "LineOfSight.cs", source), folder / "program.exe"
    strict = "-langversion:6", "-warnaserror", "-checked+", "-unsafe-", "-noconfig"
    run(tool("mcs"), *strict, "-r:System.Core", f"-out:{program}", *sources)
    return [tool("mono"), program]


def through_pipe(*command):
    """A function from requests to their answers."""

    def ask(requests):
        lines = (request if " " in request else f"{request} " for request in requests)
        return run(*command, input="\n".join([*lines, ""])).splitlines()

    return ask


def digits(mask):
    return np.where(mask, b"1", b"0").tobytes().decode()


def check(ask, path, expected, opener="open"):
    """Holds a reader to the answer that is expected for each request. Returns the map's shape."""
    shape, *answers = ask([f"{opener} {path}", *expected])
    pairs = zip(expected.items(), answers, strict=True)
    wrong = [(request, answer[:80]) for (request, right), answer in pairs if answer != right]
    assert wrong[:5] == []
    return shape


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
    # One string each way, with the files in it: Playwright is slow at lists and at serving.
    script = """async (message) => {
        const { answerAll, LineOfSight } = await import("/tests/examples/drivers/drive.mjs");
        const [requests, files] = JSON.parse(message);
        const load = (path) => {
            const text = atob(files[path]), bytes = new Uint8Array(text.length);
            for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
            return LineOfSight.fromBytes(bytes.buffer);
        };
        return JSON.stringify(await answerAll(requests, { open: load, load }));
    }"""

    def ask(requests):
        paths = {request[5:] for request in requests if request.startswith(("open ", "load "))}
        files = {path: base64.b64encode(Path(path).read_bytes()).decode() for path in paths}
        return json.loads(page.evaluate(script, json.dumps([requests, files])))

    return ask
