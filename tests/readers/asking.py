"""Compiles the native readers, and asks them questions through the programs in drivers/.

A request is a line, and so is its answer. A refusal is answered with the reader's message. An
empty line ends a batch of requests, which begins by opening a file.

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
    sector A FROM TO RANGE F ARC a viewshed; RANGE is -1 for any, and the angles are in tenths
    neighbours A                 ids
    hex A                        the nine fields that `set` takes, and the terrain
    wall A B                     levels
    hindrance A B FROM TO        points, or -1
    explain A B FROM TO          as `conformance.spelled_sight` has it
    live                         ok; later requests go to a game on what they went to before
    set A FIELDS...              ok: level, crest, obstacle, hindrance, smoke's levels and points,
                                 opaque, enemy and friendly
    set_wall A B LEVELS, mark    ok
    churn_wall A B N             ok; N changes of that wall, to 1 and 2 levels in turn
    undo N                       ok, to the Nth mark since the file was opened, from 0
    copy PATH|OVER               ok; writes one file over another, as `cp` does
"""

import base64
import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import unquote, urlsplit

import numpy as np
import pytest

from hexlos.readers import FOLDER
from tests.tools import missing, tool

ROOT = Path(__file__).resolve().parents[2]
EXAMPLES = ROOT / "examples" / "readers"
DRIVERS = Path(__file__).resolve().parent / "drivers"

NO_SUCH_HEX = "no such hex"
NO_SUCH_HEIGHT = "the file does not store that height"
DAMAGED = "the file is damaged"

READERS = ["sanitized_c", "csharp", "java", "node"]
"""The fixtures of conftest.py that most tests ask."""
in_every_build = pytest.mark.parametrize(
    "ask", [*READERS, "sanitized_c_without_table", "cpp", "chromium"], indirect=True
)

SANITIZERS = ("-fsanitize=address,undefined", "-fno-sanitize-recover=all")
BRIEF_JVM = ("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC")  # less CPU for a short run
ORIGIN = "http://localhost"  # the page's requests are answered by Playwright; none is sent


def run(*command, **options):
    """The output of a command, which must succeed."""
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=300, **options)
    assert done.returncode == 0, done.stderr or done.stdout[-2000:]
    return done.stdout


def manuals_example(language):
    page = (ROOT / "docs" / "readers.md").read_text(encoding="utf-8")
    [code] = re.findall(rf"^```{language}\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    return code


def compile_c(source, folder, *flags, cpp=False):
    if cpp:
        compiler = tool("c++", "g++", "clang++"), "-x", "c++", "-std=c++11"
    else:
        compiler = tool("cc", "gcc", "clang"), "-std=c99"
    warnings = "-Wall", "-Wextra", "-pedantic", "-Wshadow", "-Wconversion", "-Werror"
    program = folder / f"{source.stem}.exe"
    run(*compiler, "-O2", *warnings, *flags, "-I", FOLDER, source, "-o", program)
    return [program]


def compile_sanitized(source, folder):
    empty = folder / "empty.c"
    empty.write_text("int main(void) { return 0; }\n")
    probe = [tool("cc", "gcc", "clang"), *SANITIZERS, empty, "-o", folder / "empty.exe"]
    if subprocess.run(probe, capture_output=True).returncode:
        missing("the C compiler's address sanitizer")
    return compile_c(source, folder, *SANITIZERS, "-O0")


def compile_java(sources, folder):
    """All at once, since the compiler is slow to start. Add a class's name to the command."""
    sources = FOLDER / "LineOfSight.java", *sources
    strict = "--release", "8", "-Xlint:all,-options", "-Werror"
    run(tool("javac"), *(f"-J{flag}" for flag in BRIEF_JVM), *strict, "-d", folder, *sources)
    return [tool("java"), *BRIEF_JVM, "-cp", folder]


def compile_csharp(source, folder):
    """With checked arithmetic, which a game's project may ask for, and only the core libraries."""
    sources, program = (FOLDER / "LineOfSight.cs", source), folder / "program.exe"
    strict = "-langversion:6", "-warnaserror", "-checked+", "-unsafe-", "-noconfig"
    run(tool("mcs"), *strict, "-r:System,System.Core", f"-out:{program}", *sources)
    return [tool("mono"), program]


@contextmanager
def through_pipe(*command):
    """A function from requests to their answers. One process serves, since starting one is slow."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, **pipes) as driver, ThreadPoolExecutor(2) as threads:

        def ask(requests):
            text = "".join(f"{each}\n" if " " in each else f"{each} \n" for each in requests)
            threads.submit(print, text, file=driver.stdin, flush=True)
            reading = threads.submit(lambda: [driver.stdout.readline() for _ in requests])
            try:
                lines = reading.result(timeout=300)
            except BaseException:
                driver.kill()
                raise
            assert all(lines), f"it ended at: {requests[lines.index('')]}"
            return [line[:-1] for line in lines]

        yield ask
    assert driver.returncode == 0  # the sanitizer reports leaks at the end


def spelled(*words):
    return " ".join(map(str, words))


def digits(mask):
    return np.where(mask, b"1", b"0").tobytes().decode()


def check(ask, path, expected, opener="open"):
    """Holds a reader to the answer that is expected for each request. Returns the map's shape."""
    shape, *answers = ask([f"{opener} {path}", *expected])
    pairs = zip(expected.items(), answers, strict=True)
    wrong = [(request, answer[:80]) for (request, right), answer in pairs if answer != right]
    assert not wrong, wrong[:5]
    return shape


def serve(page, folder):
    """Gives a page a folder's files by their paths, and any other as /file?PATH."""

    def answer(route):
        url = urlsplit(route.request.url)
        path = Path(unquote(url.query)) if url.path == "/file" else folder / url.path[1:]
        kind = {".mjs": "text/javascript", ".html": "text/html"}.get(path.suffix, "text/plain")
        route.fulfill(body=path.read_bytes(), content_type=kind)

    page.route("**/*", answer)


def through_page(page):
    # One string each way, with the files in it: Playwright is slow at lists and at serving.
    script = """async (message) => {
        const { answerAll, LineOfSight } = await import("/tests/readers/drivers/drive.mjs");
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
