"""The one place that decides how code is compiled."""

import gc
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from pickle import UnpicklingError
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import numba
from numba.core import config, event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import overload, register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

# Serial kernels that release the GIL run under a plain thread pool, which survives fork.
# Without the runtime nothing can be allocated, and in return no array is reference counted.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

SOURCES = (
    "kernel/**/*.py",
    "matrix/*.py",
    "grid/*.py",
    "rules/postfix.py",
    "rules/sets.py",
    "rules/tables.py",
    "terrain/fine.py",
    "limits.py",
    "version.py",
)
"""The kernels' own code, and the modules whose constants are compiled into them."""


def _source_stamp() -> str:
    """Numba's cache sees edits only in a function's own file, so its key takes in all SOURCES."""
    package = Path(__file__).parent.parent
    files = (file for pattern in SOURCES for file in sorted(package.glob(pattern)))
    source = b"".join(file.read_bytes() for file in files)
    return f"{zlib.crc32(source + str(config.BOUNDSCHECK).encode()):08x}"


_STAMP = _source_stamp()
_CACHE_FAULTS = (OSError, EOFError, UnpicklingError)


class _OptionalCache(FunctionCache):  # type: ignore[misc]
    """A cache that is cut short, or has no room on its disk, costs only a compilation."""

    def load_overload(self, *key: Any) -> Any:
        try:
            return super().load_overload(*key)
        except _CACHE_FAULTS:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *entry: Any) -> None:
        with suppress(*_CACHE_FAULTS):
            super().save_overload(*entry)


class _WithoutCollection(Compiler):  # type: ignore[misc]
    """Compiling makes so many objects that collecting garbage would take a tenth of its time."""

    def compile_extra(self, function: Any) -> Any:
        was_on = gc.isenabled()
        gc.disable()
        try:
            return super().compile_extra(function)
        finally:
            if was_on:
                gc.enable()


def kernel(function: Function) -> Function:
    """Compiles a function by itself, cached on disk. Python can call it, and so can kernels.

    Call it with variables: it would be compiled again for each constant argument.
    """
    function.__qualname__ += f"_{_STAMP}"
    dispatcher = numba.njit(pipeline_class=_WithoutCollection, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no folder can be written
        dispatcher._cache = _OptionalCache(function)
    return cast(Function, dispatcher)


class _Unfinished(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever linked into a caller, and so is left as LLVM's plain input.

    Numba would optimise it and make machine code of it, and then do both again in each caller.
    """

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        """Numba asks this for a place to put the function's Python environment, and it has none."""
        return SimpleNamespace(set_env=lambda *_: None)


class _ForLinking(Compiler):  # type: ignore[misc]
    def __init__(self, typing: Any, target: Any, _library: Any, *others: Any) -> None:
        super().__init__(typing, target, _Unfinished(target.codegen(), "part"), *others)

    def compile_extra(self, function: Any) -> Any:
        """Once for each signature. Numba would start afresh for each kind of caller."""
        key = function, self.state.args
        if key not in _compiled_parts:
            _compiled_parts[key] = super().compile_extra(function)
        return _compiled_parts[key]._replace(metadata={})  # each caller adds its timings to this


_compiled_parts: dict[tuple[Any, ...], Any] = {}
_LINKED = {"pipeline_class": _ForLinking, "no_cpython_wrapper": True, **_OPTIONS}
INLINED = {"forceinline": True, **_LINKED}


# The next two are not dispatchers, which would be compiled again for each constant argument.


def not_inlined(function: Function) -> Function:
    """A part of a kernel that is called seldom enough to stay a function."""
    # Unless it is set, `forceinline` is inherited from an inlined caller.
    return cast(Function, register_jitable(forceinline=False, **_LINKED)(function))


def inlined(function: Function) -> Function:
    """A named step of a hot loop."""
    return cast(Function, register_jitable(**INLINED)(function))


def method(name: str) -> Callable[..., Any]:
    """A function that inlines the method of that name of a named tuple, its first argument.

    Numba knows a named tuple's fields, but not its methods.
    """

    def call(record: Any, *arguments: Any) -> Any:
        return getattr(record, name)(*arguments)

    @overload(call, strict=False, jit_options=INLINED)  # type: ignore[untyped-decorator]
    def choose(record: Any, *arguments: Any) -> Any:
        return getattr(record.instance_class, name)

    return call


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
