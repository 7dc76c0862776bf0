"""Frozen values that check themselves against their annotations.

A TOML table and a call from Python pass through the same checks. Every message starts with the
key at fault, so that an enclosing record only has to put its own key in front.
"""

import dataclasses
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import MISSING, dataclass
from functools import cache
from numbers import Real
from pathlib import Path
from types import NoneType, UnionType
from typing import (
    Annotated,
    Any,
    ClassVar,
    Literal,
    Self,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np

from hexlos.checks import choice, one_line, shown, suggestion, switch, whole
from hexlos.errors import HexlosError
from hexlos.files import toml

FilePath = str | os.PathLike[str]

MAX_TEXT = 200
MAX_FILE_BYTES = 1 << 20

_NOT_ONE_LINE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


class TacticsError(HexlosError):
    """A situation, a melee system or an argument cannot be used. An illegal order is no error."""


@dataclass(frozen=True)
class Between:
    """Annotates a number with its limits, or a list or table with the limits of its length."""

    least: float
    most: float


@dataclass(frozen=True)
class Record:
    """Converts each field to its annotated type, then calls `_check`."""

    order: ClassVar[str] = ""
    """For an order, its name in a file: the value of the `order` key."""

    def __post_init__(self) -> None:
        kind: type = type(self)
        for key, hint in _hints(kind).items():
            object.__setattr__(self, key, checked(getattr(self, key), hint, key))
        self._check()

    def _check(self) -> None:
        """Raises TacticsError if the fields, each valid alone, do not fit together."""

    @classmethod
    def from_keys(cls, keys: Mapping[str, Any]) -> Self:
        """The record that a TOML or JSON table describes."""
        require_known(keys, key_names(cls))
        for field in dataclasses.fields(cls):
            if field.name not in keys and field.default is field.default_factory is MISSING:
                raise TacticsError(f"{field.name} is missing; add it")
        return cls(**keys)


def key_names(kind: type[Record]) -> list[str]:
    return [field.name for field in dataclasses.fields(kind)]


def read_toml(path: FilePath) -> dict[str, Any]:
    return toml.read_toml(Path(path), [], MAX_FILE_BYTES)


@contextmanager
def prefixed(start: str, caught: type[HexlosError] = HexlosError) -> Iterator[None]:
    """Puts a file's name or a key in front of an error's message, and makes it a TacticsError."""
    try:
        yield
    except caught as error:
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


def checked(value: Any, hint: Any, key: str) -> Any:
    """`value` as the type `hint`, or a TacticsError that names `key`."""
    limits = Between(0, 100)
    if get_origin(hint) is Annotated:
        hint, limits = get_args(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if NoneType in arguments:
            return None if value is None else checked(value, arguments[0], key)
        return _order(value, arguments, key)
    if origin is Literal:
        if isinstance(value, bool) or not isinstance(value, str | int) or value not in arguments:
            raise refuse(key, value, suggestion(value, list(map(str, arguments))))
        return value
    if origin is tuple:
        return _items(value, arguments, limits, key)
    if origin is Mapping:
        return _table(value, arguments[1], limits, key)
    if hint is bool:
        return switch(value, key, TacticsError)
    if hint is int:
        return whole(value, key, int(limits.least), int(limits.most), TacticsError)
    if hint is float:
        return _number(value, limits, key)
    if hint is str:
        if not isinstance(value, str):
            raise refuse(key, value, "it must be text, in quotes")
        if len(value) > MAX_TEXT or _NOT_ONE_LINE.search(value):
            raise refuse(key, value, f"it must be one line of up to {MAX_TEXT} characters")
        return value
    return _instance(value, hint, key)


@cache
def _hints(cls: type) -> dict[str, Any]:
    hints = get_type_hints(cls, include_extras=True)
    return {field.name: hints[field.name] for field in dataclasses.fields(cls)}


def _number(value: Any, limits: Between, key: str) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not (is_number and limits.least <= value <= limits.most):  # NaN fails every comparison
        raise refuse(key, value, f"it must be a number from {limits.least:,} to {limits.most:,}")
    return float(value)


def _items(value: Any, hints: tuple[Any, ...], limits: Between, key: str) -> tuple[Any, ...]:
    if hints[-1] is not ...:
        limits = Between(len(hints), len(hints))
    items = value.tolist() if isinstance(value, np.ndarray) else value
    if not isinstance(items, list | tuple) or not limits.least <= len(items) <= limits.most:
        size = limits.most if limits.least == limits.most else f"{limits.least} to {limits.most}"
        raise refuse(key, value, f"it must be a list of {size} items")
    return tuple(checked(item, hints[0], item_key(key, n, item)) for n, item in enumerate(items, 1))


def _table(value: Any, hint: Any, limits: Between, key: str) -> dict[str, Any]:
    if not isinstance(value, Mapping) or len(value) > limits.most:
        raise refuse(key, value, f"it must be a table of up to {limits.most} keys")
    return {
        checked(name, str, f"{key} has a key that"): checked(item, hint, f"{key}.{name}")
        for name, item in value.items()
    }


def _order(value: Any, kinds: tuple[type[Record], ...], key: str) -> Any:
    if isinstance(value, kinds):
        return value
    by_order = {kind.order: kind for kind in kinds}
    if not isinstance(value, Mapping) or "order" not in value:
        raise refuse(key, value, f"it needs an order key: {', '.join(by_order)}")
    keys = dict(value)
    order = choice(keys.pop("order"), f"{key}.order", by_order, TacticsError)
    return _instance(keys, by_order[order], key)


def _instance(value: Any, kind: type, key: str) -> Any:
    if isinstance(value, kind):
        return value
    if not issubclass(kind, Record):
        raise refuse(key, value, f"it must be a {kind.__name__}")
    if not isinstance(value, Mapping):
        raise refuse(key, value, f"it must be a table with the keys {', '.join(key_names(kind))}")
    with prefixed(f"{key}.", TacticsError):
        return kind.from_keys(value)
