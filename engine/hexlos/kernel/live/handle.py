"""What `hexlos.jit` reads, wrapped, since `prange` cannot pass a tuple of tuples to its threads."""

from typing import Any, NamedTuple

import numba
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, box, make_attribute_wrapper, models, register_model, unbox

from hexlos.errors import QueryError
from hexlos.kernel.live.changes import Live
from hexlos.kernel.live.stored import StoredBits
from hexlos.version import VERSION


class Parts(NamedTuple):
    live: Live
    matrix: StoredBits
    as_built: bool
    """Whether there is a matrix, and no change can ever outdate it."""


class Handle:
    """What `compiled` gives. Its contents are not a public interface."""

    def __init__(self, parts: Parts) -> None:
        self.parts, self._numba_type_ = parts, HandleType(numba.typeof(parts))

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.parts,)


def _unpickled(parts: Parts) -> Handle:
    """Pickling makes arrays writable, which to Numba is another type, to be compiled anew."""
    for array in (parts.matrix.entries, parts.matrix.words, parts.matrix.stamp):
        array.flags.writeable = False
    return Handle(parts)


class HandleType(types.Type):  # type: ignore[misc]
    def __init__(self, parts: Any) -> None:
        self.parts = parts
        # A user's cached function holds our code too, so it must not outlast an upgrade.
        super().__init__(f"Handle({VERSION}, {parts})")


@register_model(HandleType)
class _Model(models.StructModel):  # type: ignore[misc]
    """The same in memory as in registers, bools and all: `prange` stores it unconverted."""

    def __init__(self, manager: Any, handle: HandleType) -> None:
        super().__init__(manager, handle, [("parts", handle.parts)])

    def get_data_type(self) -> Any:
        return self.get_value_type()

    def as_data(self, builder: Any, value: Any) -> Any:
        return value

    from_data = as_return = from_return = as_data

    def load_from_data_pointer(self, builder: Any, pointer: Any, align: Any = None) -> Any:
        return builder.load(pointer, align=align)


make_attribute_wrapper(HandleType, "parts", "parts")


@lower_constant(HandleType)  # type: ignore[untyped-decorator]
def _constant(context: Any, builder: Any, handle: HandleType, source: Handle) -> Any:
    """For a global or a closure's variable, which Numba freezes as it compiles."""
    if len(source.parts.live.log):
        raise QueryError("pass a game's `compiled` as an argument: as a global it could not change")
    # A cached function would outlast a rebuild. Numba caches none that uses an address, and an
    # atomic load keeps this one from being optimised away.
    address = context.add_dynamic_addr(builder, id(source), "a map's `compiled`").operands[0]
    builder.load_atomic(address, "seq_cst", 8)
    parts = context.get_constant_generic(builder, handle.parts, source.parts)
    return cgutils.make_anonymous_struct(builder, [parts])


@unbox(HandleType)  # type: ignore[untyped-decorator]
def _unbox(handle: HandleType, source: Any, c: Any) -> Any:
    parts = c.pyapi.object_getattr_string(source, "parts")
    native = c.unbox(handle.parts, parts)
    c.pyapi.decref(parts)
    value = cgutils.make_anonymous_struct(c.builder, [native.value])
    return NativeValue(value, is_error=native.is_error, cleanup=native.cleanup)


@box(HandleType)  # type: ignore[untyped-decorator]
def _box(handle: HandleType, value: Any, c: Any) -> Any:
    parts = c.box(handle.parts, c.builder.extract_value(value, 0))
    kind = c.pyapi.unserialize(c.pyapi.serialize_object(Handle))
    boxed = c.pyapi.call_function_objargs(kind, (parts,))
    c.pyapi.decref(parts)
    c.pyapi.decref(kind)
    return boxed
