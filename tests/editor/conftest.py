import pytest

from hexlos.editor.draft import Draft
from hexlos.rules.files import changed_rules
from tests.viewer.browsing import browser, browsers

__all__ = ["browser", "browsers"]


class Editing:
    """A draft of a file, painted by labels."""

    def __init__(self, path, rules=None, **options):
        self.path = path
        self.draft = Draft(str(path), options, lambda own: changed_rules(own, rules or {}))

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
