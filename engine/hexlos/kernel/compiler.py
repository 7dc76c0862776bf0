"""The one place that decides how code is compiled."""

import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Serial kernels that release the GIL run under a plain thread pool, which survives fork.
# Without the runtime nothing can be allocated, and in return no array is reference counted.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INLINED = {"forceinline": True, "no_cpython_wrapper": True, **_OPTIONS}


SOURCES = (
    "kernel/**/*.py",
    "matrix/*.py",
    "grid/*.py",
    "rules/*.py",
    "terrain/fine.py",
    "limits.py",
)
"""The kernels' own code, and the modules whose constants are compiled into them."""


def _source_stamp() -> str:
    """Numba's cache sees edits only in a function's own file, so its key takes in all SOURCES."""
    package = Path(__file__).parent.parent
    files = (file for pattern in SOURCES for file in sorted(package.glob(pattern)))
    source = b"".join(file.read_bytes() for file in files)
    return f"{zlib.crc32(source + str(config.BOUNDSCHECK).encode()):08x}"


_STAMP = _source_stamp()


_dispatchers: list[Any] = []


def shared(function: Function) -> Function:
    """A large routine that is compiled once, and cached on disk where a folder can be written.

    Call it with variables: it would be compiled again for each constant argument.
    """
    function.__qualname__ += f"_{_STAMP}"
    try:
        _dispatchers.append(numba.njit(cache=True, **_OPTIONS)(function))
    except RuntimeError:
        _dispatchers.append(numba.njit(**_OPTIONS)(function))
    return cast(Function, _dispatchers[-1])


def kernel(function: Function) -> Function:
    """An entry point for Python, cached as a `shared` routine is."""
    compiled = shared(function)

    @wraps(function)
    def call(*arguments: Any) -> Any:
        try:
            return compiled(*arguments)
        except (EOFError, UnpicklingError):  # a crash or a full disk has cut a cache short
            for dispatcher in _dispatchers:
                if dispatcher is compiled or not dispatcher.signatures:
                    dispatcher.recompile()
            return compiled(*arguments)

    return cast(Function, call)


# The next two are not dispatchers, which would be compiled again for each constant argument.


def routine(function: Function) -> Function:
    """A part of a kernel that is called seldom enough to stay a function."""
    return cast(Function, register_jitable(no_cpython_wrapper=True, **_OPTIONS)(function))


def step(function: Function) -> Function:
    """A named step of a hot loop, inlined."""
    return cast(Function, register_jitable(**INLINED)(function))


@contextmanager
def on_compile(announce: Callable[[], None]) -> Iterator[None]:
    """Calls `announce` once, if anything has to be compiled because the cache lacks it."""

    class FirstCompile(event.Listener):  # type: ignore[misc]
        announced = False

        def on_start(self, _: object) -> None:
            if not self.announced:
                self.announced = True
                announce()

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", FirstCompile()):
        yield
