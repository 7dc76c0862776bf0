"""An HDF5 file whose failures reach Python. HDF5 crashes on closing after a failed write."""

import io
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


class _Uncomplaining(io.FileIO):
    """Keeps its first error to itself, and from then on drops what is written."""

    error: OSError | None = None

    def write(self, data: Any) -> int:
        rest = whole = memoryview(data).cast("B")
        try:
            while rest and not self.error:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.error = error.with_traceback(None)
        return len(whole)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.error = self.error or error
            return 0


@contextmanager
def hdf5_file(path: Path) -> Iterator[tuple[Any, Callable[[], None]]]:
    """A new file, and a function to call between writes: it raises a failure, or a Ctrl-C."""
    import h5py  # slow to import, and only this format needs it

    def check() -> None:
        let_in()
        if raw.error:
            raise raw.error

    with _holding_ctrl_c() as let_in, _Uncomplaining(path, "w+") as raw:
        with h5py.File(raw, "w") as file:
            yield file, check
        check()


@contextmanager
def _holding_ctrl_c() -> Iterator[Callable[[], None]]:
    """Raised inside one of HDF5's calls to Python, it would be a failed write, or be lost."""
    usual, held = signal.getsignal(signal.SIGINT), list[Any]()
    if threading.current_thread() is not threading.main_thread() or not callable(usual):
        yield lambda: None
        return

    def let_in() -> None:
        while held:
            usual(*held.pop())

    signal.signal(signal.SIGINT, lambda *received: held.append(received))
    try:
        yield let_in
    finally:
        signal.signal(signal.SIGINT, usual)
        let_in()
