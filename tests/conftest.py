import gc
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

import hexlos
from hexlos.cli import main
from tests.walled import RULES, walled_hills

ROOT = Path(__file__).resolve().parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


def pytest_collection_finish():
    gc.freeze()  # or every full collection walks thousands of tests, and all that they import


@pytest.fixture(scope="session")
def sample_maps():
    """The folder of maps that ship with the project."""
    return ROOT / "maps"


@pytest.fixture(scope="session")
def ridge_file(sample_maps, tmp_path_factory):
    """The sample scenario, built. Every test shares it, so none may change it."""
    path = tmp_path_factory.mktemp("ridge") / "ridge.h5"
    hexlos.build(hexlos.load(sample_maps / "ridge.csv"), path).close()
    return path


@pytest.fixture(scope="session")
def real_maps():
    """Other people's rasters and boards, which are not ours to ship."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the third-party test maps are not on this machine")
    return folder


@pytest.fixture(params=["small map", "large map"])
def either_size(request, monkeypatch):
    """Runs a test again as for a large map, whose index is never spread out."""
    if request.param == "large map":
        monkeypatch.setattr("hexlos.matrix.packed.MOST_TIERS_SPREAD", 0)
        monkeypatch.setattr("hexlos.matrix.rows.MOST_BYTES_DENSE", 0)
        monkeypatch.setattr("hexlos.lookup.answering._MOST_TILES_MASKED", 0)


@pytest.fixture
def cli():
    """Runs `hexlos ARGS...` in this process. An error that would print a traceback is raised."""

    def run(*args, **options):
        return CliRunner().invoke(main, [str(a) for a in args], catch_exceptions=False, **options)

    return run


@pytest.fixture(scope="session")
def walled(tmp_path_factory):
    """`tests.walled`, built and open."""
    with hexlos.build(
        walled_hills(), tmp_path_factory.mktemp("walled") / "w.h5", rules=RULES
    ) as los:
        yield los
