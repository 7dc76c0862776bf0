"""Frozen values that check themselves against their annotations.

A TOML table and a call from Python pass through the same checks. Every message starts with the
key at fault, so that an enclosing record only has to put its own key in front.
"""

import dataclasses
import difflib
import re
from collections.abc import Iterable, Mapping
from dataclasses import MISSING, dataclass
from functools import cache
from numbers import Integral, Real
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

from hexlos.errors import HexlosError

MAX_TEXT = 200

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
    """Where a field takes several kinds of record, the `order` key that picks this one."""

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
        require_known(keys, (field.name for field in dataclasses.fields(cls)))
        for field in dataclasses.fields(cls):
            if field.name not in keys and field.default is field.default_factory is MISSING:
                raise TacticsError(f"{field.name} is missing; add it")
        return cls(**keys)


def refuse(key: str, value: object, fix: str) -> TacticsError:
    if isinstance(value, int) and value.bit_length() > 64:
        return TacticsError(f"{key} is a huge number; {fix}")
    if isinstance(value, Mapping | list | tuple):
        kind = "table" if isinstance(value, Mapping) else "list"
        return TacticsError(f"{key} is a {kind} of {len(value)}; {fix}")
    return TacticsError(f"{key} is {value!r:.60}; {fix}")


def suggest(word: object, known: Iterable[str]) -> str:
    """The fix for a word that is not among the known ones."""
    choices = list(known)
    folded = {choice.casefold(): choice for choice in choices}
    close = isinstance(word, str) and difflib.get_close_matches(word[:60].casefold(), folded, 1)
    return f"did you mean {folded[close[0]]!r}?" if close else f"use one of {', '.join(choices)}"


def require_known(keys: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for key in keys:
        if key not in known:
            raise TacticsError(f"{_printable(key)} is not a known key; {suggest(key, known)}")


def require_distinct(key: str, field: str, names: Iterable[str]) -> None:
    seen = set()
    for number, name in enumerate(names, 1):
        if name in seen:
            raise refuse(f"{key}[{number}].{field}", name, "that is listed twice; keep one")
        seen.add(name)


def item_key(key: str, number: int, item: object) -> str:
    """How messages name an item of a list: by its name, or else by counting from 1."""
    name = item.get("name") if isinstance(item, Mapping) else getattr(item, "name", None)
    return f"{key}[{name!r:.40}]" if name and isinstance(name, str) else f"{key}[{number}]"


def checked(value: Any, hint: Any, key: str) -> Any:
    """`value` as the type `hint`, or a TacticsError that names `key`."""
    limits = Between(0, 100)
    if get_origin(hint) is Annotated:
        hint, limits = get_args(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if NoneType in arguments:
            return None if value is None else checked(value, arguments[0], key)
        return _one_of(value, arguments, key)
    if origin is Literal:
        if isinstance(value, bool) or not isinstance(value, str | int) or value not in arguments:
            raise refuse(key, value, suggest(value, map(str, arguments)))
        return value
    if origin is tuple:
        return _items(value, arguments, limits, key)
    if origin is Mapping:
        return _table(value, arguments[1], limits, key)
    if hint in (int, float):
        return _number(value, hint, limits, key)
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


def _printable(key: object) -> str:
    return key[:40] if isinstance(key, str) and key and key.isprintable() else f"{key!r:.40}"


def _number(value: Any, kind: type, limits: Between, key: str) -> Any:
    number: Any = value
    fits = isinstance(value, Integral if kind is int else Real) and not isinstance(value, bool)
    if not (fits and limits.least <= number <= limits.most):  # NaN fails every comparison
        what = "a whole number" if kind is int else "a number"
        raise refuse(key, value, f"it must be {what} from {limits.least:,} to {limits.most:,}")
    return kind(value)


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


def _one_of(value: Any, kinds: tuple[type[Record], ...], key: str) -> Any:
    if isinstance(value, kinds):
        return value
    by_order = {kind.order: kind for kind in kinds}
    if not isinstance(value, Mapping) or "order" not in value:
        raise refuse(key, value, f"it needs an order key: {', '.join(by_order)}")
    keys = dict(value)
    order = keys.pop("order")
    if not isinstance(order, str) or order not in by_order:
        raise refuse(f"{key}.order", order, suggest(order, by_order))
    return _instance(keys, by_order[order], key)


def _instance(value: Any, kind: type, key: str) -> Any:
    if isinstance(value, kind):
        return value
    if not issubclass(kind, Record):
        what = "true or false" if kind is bool else f"a {kind.__name__}"
        raise refuse(key, value, f"it must be {what}")
    if not isinstance(value, Mapping):
        keys = ", ".join(field.name for field in dataclasses.fields(kind))
        raise refuse(key, value, f"it must be a table with the keys {keys}")
    try:
        return kind.from_keys(value)
    except TacticsError as error:
        raise TacticsError(f"{key}.{error}") from None
