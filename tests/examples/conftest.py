import warnings

import numpy as np
import pytest

import hexlos
from tests.examples import readers
from tests.examples.readers import DRIVERS, through_pipe, tool


@pytest.fixture(scope="session")
def sanitized_c(tmp_path_factory):
    program = readers.compile_sanitized(DRIVERS / "drive.c", tmp_path_factory.mktemp("c"))
    return through_pipe(*program, "--heap")


@pytest.fixture(scope="session")
def sanitized_c_without_table(tmp_path_factory):
    """Reads small maps the way that it reads large ones."""
    folder = tmp_path_factory.mktemp("c")
    program = readers.compile_sanitized(DRIVERS / "drive.c", folder, "-DHEXLOS_TABLE_TILES=0")
    return through_pipe(*program, "--heap")


@pytest.fixture(scope="session")
def cpp(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cpp")
    return through_pipe(*readers.compile_c(DRIVERS / "drive.c", folder, cpp=True))


@pytest.fixture(scope="session")
def java(tmp_path_factory):
    folder = tmp_path_factory.mktemp("java")
    return through_pipe(*readers.compile_java(DRIVERS / "Drive.java", folder))


@pytest.fixture(scope="session")
def csharp(tmp_path_factory):
    folder = tmp_path_factory.mktemp("csharp")
    return through_pipe(*readers.compile_csharp(DRIVERS / "Drive.cs", folder))


@pytest.fixture(scope="session")
def node():
    return through_pipe(tool("node"), DRIVERS / "drive.mjs")


# Playwright runs an event loop in this thread, so it must be gone before other modules' tests.
@pytest.fixture(scope="module")
def browser_page():
    path = tool("chromium", "chromium-browser", "google-chrome")
    try:
        from playwright.sync_api import sync_playwright
    except ImportError:
        readers.missing("Playwright")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        page = browser.new_page()
        readers.serve_checkout(page)
        yield page


@pytest.fixture
def chromium(browser_page):
    return readers.through_page(browser_page)


@pytest.fixture(
    params=["sanitized_c", "sanitized_c_without_table", "cpp", "csharp", "java", "node", "chromium"]
)
def ask(request):
    """Each reader in turn, as a function from requests to their answers."""
    return request.getfixturevalue(request.param)


@pytest.fixture(params=[1, 2], ids=["v1", "v2"])
def version(request):
    """Each version of the file format in turn."""
    return request.param


@pytest.fixture(scope="session")
def hills(tmp_path_factory):
    """Builds a file of seeded hills with holes, through a CSV list so that any numbers will do."""

    def build(
        cols,
        rows,
        version,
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
        hexlos.build(hexmap, folder / "map.h5", rules=rules, format=version).close()
        return folder / "map.h5"

    return build
