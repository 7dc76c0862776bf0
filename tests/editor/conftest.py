import pytest

from hexlos import Rules
from hexlos.editor.draft import Draft
from hexlos.editor.map_file import MapFile
from tests.server.browsing import browser

__all__ = ["browser"]


class Editing:
    """A draft of a file, painted by labels."""

    def __init__(self, path, **options):
        self.path = path
        self.draft = Draft(MapFile(str(path), options), lambda rules: rules or Rules())

    def paint(self, brush, value, *labels):
        self.draft.paint(None, brush, value, [self.draft.map.labels.find(n) for n in labels])
        return self

    def saved(self, encoding="utf-8"):
        self.draft.save()
        return self.path.read_bytes().decode(encoding)


@pytest.fixture
def editing(tmp_path):
    def start(name, text, encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return Editing(tmp_path / name, **options)

    return start
