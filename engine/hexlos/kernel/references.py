"""Passes a large named tuple by its address.

Numba hands a tuple to a function as all of its numbers, which for a landscape are about eighty.
Most of the time that a deep tree of steps takes to compile goes on those.
"""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate
from numba.extending import infer_getattr, intrinsic, lower_getattr_generic, models, register_model


class _Reference(types.Type):  # type: ignore[misc]
    def __init__(self, record: Any) -> None:
        self.record = record
        super().__init__(f"Reference({record})")


@register_model(_Reference)
class _PointerModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, reference: _Reference) -> None:
        pointer = manager.lookup(reference.record).get_value_type().as_pointer()
        super().__init__(manager, reference, pointer)


@infer_getattr
class _FieldTypes(AttributeTemplate):  # type: ignore[misc]
    key = _Reference

    def generic_resolve(self, reference: _Reference, name: str) -> Any:
        field = reference.record[reference.record.fields.index(name)]
        return _Reference(field) if isinstance(field, types.BaseNamedTuple) else field


@lower_getattr_generic(_Reference)  # type: ignore[untyped-decorator]
def _field(context: Any, builder: Any, reference: _Reference, pointer: Any, name: str) -> Any:
    index = reference.record.fields.index(name)
    address = cgutils.gep_inbounds(builder, pointer, 0, index)
    is_record = isinstance(reference.record[index], types.BaseNamedTuple)
    return address if is_record else builder.load(address)


@intrinsic  # type: ignore[untyped-decorator]
def by_reference(_: Any, record: Any) -> Any:
    """Something with the same fields, which is valid until the calling function returns."""
    if isinstance(record, _Reference):
        return record(record), lambda _context, _builder, _signature, values: values[0]

    def on_the_stack(_context: Any, builder: Any, _signature: Any, values: Any) -> Any:
        return cgutils.alloca_once_value(builder, values[0])

    return _Reference(record)(record), on_the_stack
