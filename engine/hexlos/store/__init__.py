"""The built file: the only code that knows its bytes. docs/format.md is the specification."""

from hexlos.store.contents import Contents
from hexlos.store.header import FORMAT_VERSION
from hexlos.store.preparing import contents_for
from hexlos.store.reader import StoredFile

__all__ = ["FORMAT_VERSION", "Contents", "StoredFile", "contents_for"]
