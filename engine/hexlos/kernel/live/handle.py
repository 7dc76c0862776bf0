"""`Live` in a wrapper, since `prange` cannot pass a tuple of tuples to its threads."""

from typing import Any

import numba
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_constant
from numba.extending import NativeValue, box, make_attribute_wrapper, models, register_model, unbox

from hexlos.errors import QueryError
from hexlos.kernel.live.changes import Live


class Handle:
    """What `compiled` gives. Its contents are not a public interface."""

    def __init__(self, live: Live) -> None:
        self.live, self._numba_type_ = live, HandleType(numba.typeof(live))

    def __reduce__(self) -> tuple[Any, ...]:
        return Handle, (self.live,)


class HandleType(types.Type):  # type: ignore[misc]
    def __init__(self, live: Any) -> None:
        self.live = live
        super().__init__(f"Handle({live})")


@register_model(HandleType)
class _Model(models.StructModel):  # type: ignore[misc]
    """The same in memory as in registers, bools and all: `prange` stores it unconverted."""

    def __init__(self, manager: Any, handle: HandleType) -> None:
        super().__init__(manager, handle, [("live", handle.live)])

    def get_data_type(self) -> Any:
        return self.get_value_type()

    def as_data(self, builder: Any, value: Any) -> Any:
        return value

    from_data = as_return = from_return = as_data

    def load_from_data_pointer(self, builder: Any, pointer: Any, align: Any = None) -> Any:
        return builder.load(pointer, align=align)


make_attribute_wrapper(HandleType, "live", "live")


@lower_constant(HandleType)  # type: ignore[untyped-decorator]
def _constant(context: Any, builder: Any, handle: HandleType, source: Handle) -> Any:
    """For a global or a closure's variable, which Numba freezes as it compiles."""
    if len(source.live.log):
        raise QueryError("pass a game's `compiled` as an argument: as a global it could not change")
    live = context.get_constant_generic(builder, handle.live, source.live)
    return cgutils.make_anonymous_struct(builder, [live])


@unbox(HandleType)  # type: ignore[untyped-decorator]
def _unbox(handle: HandleType, source: Any, c: Any) -> Any:
    live = c.pyapi.object_getattr_string(source, "live")
    native = c.unbox(handle.live, live)
    c.pyapi.decref(live)
    value = cgutils.make_anonymous_struct(c.builder, [native.value])
    return NativeValue(value, is_error=native.is_error, cleanup=native.cleanup)


@box(HandleType)  # type: ignore[untyped-decorator]
def _box(handle: HandleType, value: Any, c: Any) -> Any:
    live = c.box(handle.live, c.builder.extract_value(value, 0))
    kind = c.pyapi.unserialize(c.pyapi.serialize_object(Handle))
    boxed = c.pyapi.call_function_objargs(kind, (live,))
    c.pyapi.decref(live)
    c.pyapi.decref(kind)
    return boxed
