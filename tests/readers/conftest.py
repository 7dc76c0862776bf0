import warnings

import numpy as np
import pytest

import hexlos
from tests.readers import asking
from tests.readers.asking import DRIVERS, EXAMPLES, ORIGIN, READERS, ROOT, through_pipe
from tests.tools import library, tool


@pytest.fixture(scope="session")
def sanitized_program(tmp_path_factory):
    return asking.compile_sanitized(DRIVERS / "drive.c", tmp_path_factory.mktemp("c"))


@pytest.fixture(scope="session")
def sanitized_c(sanitized_program):
    with through_pipe(*sanitized_program, "--heap") as ask:
        yield ask


@pytest.fixture(scope="session")
def sanitized_c_without_table(sanitized_program):
    """Reads small maps the way that it reads large ones."""
    with through_pipe(*sanitized_program, "--heap", "--no-table") as ask:
        yield ask


@pytest.fixture(scope="session")
def cpp(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpp")
    with through_pipe(*asking.compile_c(DRIVERS / "drive.c", folder, cpp=True)) as ask:
        yield ask


@pytest.fixture(scope="session")
def jvm(tmp_path_factory):
    """The command that runs any of the Java programs, up to the name of its class."""
    example = tmp_path_factory.mktemp("manual") / "Example.java"
    example.write_text(asking.manuals_example("java"), encoding="utf-8")
    sources = *DRIVERS.glob("*.java"), EXAMPLES / "Sees.java", example
    return asking.compile_java(sources, tmp_path_factory.mktemp("java"))


@pytest.fixture(scope="session")
def java(jvm):
    with through_pipe(*jvm, "Drive") as ask:
        yield ask


@pytest.fixture(scope="session")
def csharp(tmp_path_factory):
    folder = tmp_path_factory.mktemp("csharp")
    with through_pipe(*asking.compile_csharp(DRIVERS / "Drive.cs", folder)) as ask:
        yield ask


@pytest.fixture(scope="session")
def node():
    with through_pipe(tool("node"), DRIVERS / "drive.mjs") as ask:
        yield ask


# Playwright runs an event loop in this thread, so it must be gone before other modules' tests.
@pytest.fixture(scope="module")
def browser():
    path = tool("chromium", "chromium-browser", "google-chrome")
    with (
        library("playwright.sync_api").sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        yield browser


@pytest.fixture(scope="module")
def browser_page(browser):
    """A page that can import the checkout's files."""
    page = browser.new_page()
    asking.serve(page, ROOT)
    page.goto(f"{ORIGIN}/README.md")
    return page


@pytest.fixture
def chromium(browser_page):
    return asking.through_page(browser_page)


@pytest.fixture(params=READERS)
def ask(request):
    """Each reader in turn, as a function from requests to their answers."""
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def hills(tmp_path_factory):
    """Builds a file of seeded hills with holes, through a CSV list so that any numbers will do."""

    def build(
        cols,
        rows,
        *,
        towers=0,
        max_range=None,
        heights=(0,),
        holes=0.1,
        empty=(),
        **options,
    ):
        rng = np.random.default_rng(len(cols) * len(rows))
        lines = ["col,row,level"]
        for col in cols:
            for row in rows:
                corner = col in (cols[0], cols[-1]) and row in (rows[0], rows[-1])
                # The first columns are a plain, so that some blocks are all clear.
                level = rng.integers(0, 5) if col - cols[0] >= min(9, len(cols) // 2) else 0
                level += towers * corner
                if corner or (rng.random() >= holes and (col, row) not in empty):
                    lines.append(f"{col},{row},{level}")
        folder = tmp_path_factory.mktemp("hills")
        (folder / "map.csv").write_text("\n".join(lines))
        with warnings.catch_warnings(action="ignore", category=hexlos.MapWarning):  # of the holes
            hexmap = hexlos.load(folder / "map.csv", **{"layout": "odd-q", **options})
        rules = hexlos.Rules(max_range=max_range, heights=heights)
        hexlos.build(hexmap, folder / "map.h5", rules=rules).close()
        return folder / "map.h5"

    return build
