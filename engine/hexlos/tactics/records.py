"""Frozen values that pydantic checks, whether they come from a TOML table or from Python."""

import dataclasses
import functools
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, TypeVar, dataclass_transform

import pydantic
from pydantic import BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from hexlos.checks import one_line, shown, suggestion
from hexlos.errors import HexlosError
from hexlos.files import toml

FilePath = str | os.PathLike[str]
MAX_FILE_BYTES = 1 << 20

_Item = TypeVar("_Item")
_ONE_LINE = r"^[^\p{Cc}\p{Zl}\p{Zp}]*$"
_CONFIG = ConfigDict(extra="forbid", validate_default=True, arbitrary_types_allowed=True)
_FIXES = {
    "string_pattern_mismatch": "it must be one line, without control characters",
    "union_tag_not_found": "it needs an order key",
    "dataclass_type": "it must be a table",
    "tuple_type": "it must be a list",
}
"""For the errors that pydantic words for programmers."""


class TacticsError(HexlosError, ValueError):
    """A situation, a melee system or an argument cannot be used. An illegal order is no error."""


def _not_a_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("it must be a number")
    return value


Whole = Annotated[int, BeforeValidator(_not_a_bool)]
Real = Annotated[float, BeforeValidator(_not_a_bool)]
Text = Annotated[str, Field(max_length=200, pattern=_ONE_LINE)]
Items = Annotated[tuple[_Item, ...], Field(max_length=100)]
ByName = Annotated[Mapping[Text, _Item], Field(max_length=100)]


@dataclass_transform(frozen_default=True, field_specifiers=(dataclasses.field,))
class Record:
    """Each subclass is a frozen dataclass, and raises TacticsError for a bad field."""

    def __init_subclass__(cls) -> None:
        pydantic.dataclasses.dataclass(cls, frozen=True, config=_CONFIG)
        validate = cls.__init__

        @functools.wraps(validate)
        def init(self: Any, *args: Any, **keys: Any) -> None:
            try:
                validate(self, *args, **keys)
            except ValidationError as error:
                raise _first_fault(error, "", self.__match_args__) from None

        cls.__init__ = init  # type: ignore[method-assign]

    @pydantic.model_validator(mode="wrap")
    @classmethod
    def _from_table(cls, given: Any, validate: Callable[[Any], Any]) -> Any:
        """A table inside another is made by its own class, which words its faults."""
        if not isinstance(given, Mapping):
            return validate(given)
        require_known(given, key_names(cls))
        return cls(**given)


def key_names(kind: Any) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def checked(value: Any, hint: Any, key: str) -> Any:
    """`value` as the type `hint`, or a TacticsError that names `key`."""
    try:
        return _adapter(hint).validate_python(value)
    except ValidationError as error:
        raise _first_fault(error, key) from None


_adapter = functools.cache(TypeAdapter)


def _first_fault(error: ValidationError, key: str, positional: Sequence[str] = ()) -> TacticsError:
    """In one line, led by the key at fault, as in "units['Orcs'].at[1] is nan"."""
    fault = error.errors()[0]
    for before, step in pairwise(("", *fault["loc"])):
        if isinstance(step, int) and not key and step < len(positional):
            key = positional[step]
        elif isinstance(step, int):
            key = item_key(key, step + 1, fault["input"])
        elif not isinstance(before, int) and step != "[key]":  # an order's tag follows its index
            key += "." * bool(key) + one_line(step)
    cause = fault.get("ctx", {}).get("error")
    if isinstance(cause, TacticsError):
        return TacticsError(f"{key}.{cause}" if key else str(cause))
    if fault["type"] == "union_tag_invalid":
        orders = fault["ctx"]["expected_tags"].replace("'", "")
        return refuse(f"{key}.order", fault["ctx"]["tag"], f"use one of {orders}")
    if fault["type"].startswith("missing"):
        return TacticsError(f"{key} is missing; add it")
    fix = _FIXES.get(fault["type"]) or str(cause or fault["msg"]).replace("Input should", "it must")
    return refuse(key, fault["input"], one_line(fix, 200))


def read_keys(path: FilePath, known: list[str]) -> dict[str, Any]:
    keys = toml.read_toml(Path(path), [], MAX_FILE_BYTES)
    require_known(keys, known)
    return keys


@contextmanager
def prefixed(start: str) -> Iterator[None]:
    """Puts a file's name or a key in front of an error's message, and makes it a TacticsError."""
    try:
        yield
    except HexlosError as error:
        if isinstance(error, ImportError):  # a missing extra is not the input's fault
            raise
        raise TacticsError(f"{start}{error}") from None


def refuse(key: str, value: object, fix: str) -> TacticsError:
    """The error for a bad value. A list or a table is described by its length."""
    if isinstance(value, Mapping | list | tuple):
        kind = "table" if isinstance(value, Mapping) else "list"
        return TacticsError(f"{key} is a {kind} of {len(value)}; {fix}")
    return TacticsError(f"{key} is {shown(value)}; {fix}")


def require_known(keys: Iterable[str], known: list[str]) -> None:
    for key in keys:
        if key not in known:
            name = one_line(str(key)).strip() or shown(key)
            raise TacticsError(f"{name} is not a known key; {suggestion(key, known)}")


def require_distinct(key: str, field: str, names: Iterable[str]) -> None:
    seen = set()
    for number, name in enumerate(names, 1):
        if name in seen:
            raise refuse(f"{key}[{number}].{field}", name, "that is listed twice; keep one")
        seen.add(name)


def item_key(key: str, number: int, item: object) -> str:
    """How messages name an item of a list: by its name, or else by counting from 1."""
    name = item.get("name") if isinstance(item, Mapping) else getattr(item, "name", None)
    return f"{key}[{shown(name)}]" if name and isinstance(name, str) else f"{key}[{number}]"
