"""A rule's tests as postfix code: data that any language can work out, and that cannot loop."""

import operator
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

VARIABLES = ("rise", "climb", "run", "range")
CONSTANT, VARIABLE, ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO = range(7)
LESS, AT_MOST, EQUAL, LEAST, GREATEST, SELECT, LOOK_UP = range(7, 14)
"""The operations. Built files hold these numbers: see docs/format.md."""
MAX_STACK = 32

Code = tuple[tuple[int, int], ...]
"""Pairs of an operation and its argument."""
Rows = tuple[tuple[int, ...], ...]

_BINARY: dict[int, Callable[[Any, Any], Any]] = {
    ADD: operator.add,
    SUBTRACT: operator.sub,
    MULTIPLY: operator.mul,
    LESS: operator.lt,
    AT_MOST: operator.le,
    EQUAL: operator.eq,
    LEAST: np.minimum,
    GREATEST: np.maximum,
}


@dataclass(frozen=True)
class LookupTable:
    """A table for tests to call. A plain list is one column, and takes one index."""

    name: str
    rows: Rows
    indices: int

    @cached_property
    def array(self) -> NDArray[np.int64]:
        return np.array(self.rows, np.int64)

    def at(self, row: Any, column: Any) -> Any:
        """Indices start at 1, and are clamped to the table."""
        rows, columns = self.array.shape
        row, column = np.minimum(row, rows), np.minimum(column, columns)
        return self.array[np.maximum(row - 1, 0), np.maximum(column - 1, 0)]


@dataclass(frozen=True)
class BlockTest:
    """One named test of whether a top is in the way."""

    name: str
    text: str
    code: Code
    tables: tuple[LookupTable, ...]
    largest: int
    """No value in working it out is further from 0."""

    def holds(self, *variables: Any) -> Any:
        """For the values of VARIABLES: whole numbers, or arrays that broadcast together."""
        return self._work(variables, [])

    def numbers(self, *variables: int) -> Iterator[str]:
        """In words, the value of each variable that it uses, and of each call to a table."""
        for number, name in enumerate(VARIABLES):
            if (VARIABLE, number) in self.code:
                yield f"{name} {variables[number]}"
        calls: list[tuple[LookupTable, Any, Any]] = []
        self._work(variables, calls)
        for table, *place in dict.fromkeys((t, int(row), int(col)) for t, row, col in calls):
            indices = ", ".join(map(str, place[: table.indices]))
            yield f"{table.name}({indices}) = {table.at(*place)}"

    def _work(self, variables: Sequence[Any], calls: list[tuple[LookupTable, Any, Any]]) -> Any:
        stack: list[Any] = []
        for operation, argument in self.code:
            if operation == CONSTANT:
                value = argument
            elif operation == VARIABLE:
                value = variables[argument]
            elif operation == DIVIDE:
                value = stack.pop() // argument
            elif operation == MODULO:
                value = stack.pop() % argument
            else:
                second, first = stack.pop(), stack.pop()
                if operation == SELECT:
                    value = np.where(stack.pop(), first, second)
                elif operation == LOOK_UP:
                    calls.append((self.tables[argument], first, second))
                    value = self.tables[argument].at(first, second)
                else:
                    value = _BINARY[operation](first, second)
            stack.append(value)
        return stack.pop() != 0
