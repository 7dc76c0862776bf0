"""A rule's tests in compiled code: looked up where a table has the case, and else worked out."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numba import uintp
from numpy.typing import NDArray

from hexlos.kernel.compiler import inlined, not_inlined
from hexlos.kernel.simd import signed, stack_words
from hexlos.rules import postfix
from hexlos.rules.allowance import allowed_rises, ranges_and_runs
from hexlos.rules.postfix import MAX_STACK, BlockTest

TABLED_HEIGHT = 32
"""The single walk's table has the climbs and rises below this."""
_MOST_TABLED_RANGE = 192
_STACK_WORDS = MAX_STACK + 2


class Tests(NamedTuple):
    program: NDArray[np.int32]
    """Where the code ends; the code of all tests, joined by `or`; and then the tables, each as its
    rows, its columns and its values. A LOOK_UP's argument is where its table starts."""
    allowed: NDArray[np.uint8]
    """`allowance`, flat."""
    reach: int
    """The longest range in `allowed`."""


def make_tests(tests: tuple[BlockTest, ...], reach: int) -> Tests:
    """`program` is empty if there are none."""
    return _make_tests(tests, min(reach | 15, _MOST_TABLED_RANGE))  # so that like maps share one


@lru_cache(maxsize=8)
def _make_tests(tests: tuple[BlockTest, ...], reach: int) -> Tests:
    if not tests:
        return Tests(np.zeros(0, np.int32), np.zeros(0, np.uint8), 0)
    code = [(postfix.CONSTANT, 0)]
    for test in tests:
        code += [*test.code, (postfix.GREATEST, 0)]
    tables = [[*table.array.shape, *table.array.flat] for table in tests[0].tables]
    starts = np.cumsum([1 + 2 * len(code), *map(len, tables)])
    code = [(step, starts[n] if step == postfix.LOOK_UP else n) for step, n in code]
    program = np.concatenate([starts[:1], *code, *tables]).astype(np.int32)
    return Tests(program, allowance(tests, reach, TABLED_HEIGHT).ravel(), reach)


def allowance(tests: tuple[BlockTest, ...], reach: int, height: int) -> NDArray[np.uint8]:
    """(`first_run` of a range + run, climb): the greatest rise that no test puts in the way.

    It has the climbs and rises below `height`, which is at most 256.
    """
    heights, lines = np.arange(height), ranges_and_runs(np.arange(1, reach + 1))
    allowed = np.full((len(lines[0]), height), height - 1, np.uint8)
    for test in tests:
        np.minimum(allowed, allowed_rises(test, *lines, heights, heights[1:]), out=allowed)
    return allowed


@inlined
def first_run(span: int) -> int:
    """The row of an `allowance` before that of run 1, for this range."""
    return ((span - 1) * (span - 2) >> 1) - 1


@not_inlined
def any_test_holds(program: NDArray[np.int32], rise: int, climb: int, run: int, span: int) -> bool:
    stack, top = stack_words(_STACK_WORDS), 0
    for at in range(1, program[0], 2):
        operation, argument = program[uintp(at)], signed(program[uintp(at + 1)])
        last = stack[top]
        if operation == postfix.CONSTANT:
            top, value = top + 1, argument
        elif operation == postfix.VARIABLE:
            top, value = top + 1, (rise, climb, run, span)[argument]
        elif operation == postfix.DIVIDE:
            value = last // argument
        elif operation == postfix.MODULO:
            value = last % argument
        elif operation == postfix.SELECT:
            top -= 2
            value = stack[top + 1] if stack[top] else last
        else:
            top -= 1
            first = stack[top]
            if operation == postfix.LOOK_UP:
                rows, columns = program[argument], program[argument + 1]
                row, column = min(max(first, 1), rows) - 1, min(max(last, 1), columns) - 1
                value = signed(program[argument + 2 + row * columns + column])
            elif operation <= postfix.MULTIPLY:
                value = (first + last, first - last, first * last)[operation - postfix.ADD]
            elif operation <= postfix.EQUAL:
                value = signed(
                    (first < last, first <= last, first == last)[operation - postfix.LESS]
                )
            else:
                value = min(first, last) if operation == postfix.LEAST else max(first, last)
        stack[top] = value
    return bool(stack[top])
