import pytest

from tests.precompute.builds import built, hills


@pytest.fixture
def earlier(tmp_path):
    """A built file, alone in its folder, of another map than `hills()`."""
    path = tmp_path / "map.h5"
    path.write_bytes(built(hills(1)))
    return path


@pytest.fixture
def long_build(monkeypatch):
    """Small builds keep their finished tiles on disk, as long ones do."""
    monkeypatch.setattr("hexlos.precompute.journal.SECONDS_IN_MEMORY", -1)
