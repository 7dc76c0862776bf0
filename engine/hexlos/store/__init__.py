"""The built file: the only code that knows its bytes. docs/format.md is the specification."""

from hexlos.store.contents import Contents
from hexlos.store.reader import StoredFile
from hexlos.store.versions import FORMAT_VERSION

__all__ = ["FORMAT_VERSION", "Contents", "StoredFile"]
