"""Turns a test's text into postfix code. The text may be a stranger's, and is never run."""

import ast
import re
import warnings
from itertools import pairwise
from typing import NamedTuple

from hexlos.checks import shown, suggestion
from hexlos.errors import RulesError
from hexlos.limits import MAX_ABOVE_GROUND, MAX_SIDE
from hexlos.rules import postfix
from hexlos.rules.postfix import CONSTANT, MAX_STACK, VARIABLES, BlockTest, Code, LookupTable

MAX_CHARACTERS = 1000
MAX_INSTRUCTIONS = 256
"""In all of a rule's tests together."""
MAX_WORD = 2**31 - 1
"""The largest divisor, or number in a table: a built file gives each 32 bits."""
MAX_VALUE = 2**53
"""Up to here JavaScript's numbers are exact."""
MAX_RANGE = MAX_SIDE * 3 // 2

FUNCTIONS = {"min": postfix.LEAST, "max": postfix.GREATEST}
_SPANS = ((1, MAX_ABOVE_GROUND), (0, MAX_ABOVE_GROUND), (1, MAX_RANGE), (2, MAX_RANGE))
"""The least and greatest value of each of VARIABLES."""
_MAX_NESTING = 64
_ALLOWED = "whole numbers, + - * // %, comparisons, and, or, not, if else, min, max and tables"


class _Term(NamedTuple):
    """Part of a test: its code, the stack that this needs, and bounds on its value."""

    code: Code
    depth: int
    least: int
    most: int
    is_truth: bool = False


def parse_test(name: str, text: str, tables: tuple[LookupTable, ...]) -> BlockTest:
    """Raises RulesError, naming the place, for anything but a truth value that is safe to work."""
    if len(text) > MAX_CHARACTERS:
        raise RulesError(f"the test {name} is too long; the limit is {MAX_CHARACTERS:,} characters")
    parser = _Parser(name, " ".join(text.split()), tables)
    code = parser.truth(parser.tree(), 0).code
    return BlockTest(name, parser.text, code, tables, parser.largest)


class _Parser:
    def __init__(self, name: str, text: str, tables: tuple[LookupTable, ...]) -> None:
        self.name, self.text, self.tables = name, text, tables
        self.largest = 0

    def tree(self) -> ast.expr:
        if stray := re.search(r"[^ -~]|#", self.text):
            raise self._error(stray.start(), f"{shown(stray[0])} is not allowed; use {_ALLOWED}")
        try:
            with warnings.catch_warnings(action="ignore"):
                return ast.parse(self.text, mode="eval").body
        except SyntaxError as error:
            place = (error.offset or len(self.text) + 1) - 1
            hint = "; to compare, write ==" * bool(re.search(r"[^<>=!]=[^=]", self.text))
            raise self._error(place, f"this is not an expression{hint}") from None
        except (RecursionError, MemoryError):
            raise self._error(0, "it is nested too deeply") from None

    def truth(self, node: ast.expr, nesting: int) -> _Term:
        term = self._term(node, nesting)
        if not term.is_truth:
            raise self._refusal(node, "is a number, where true or false is needed; compare it")
        return term

    def _number(self, node: ast.expr, nesting: int) -> _Term:
        term = self._term(node, nesting)
        if term.is_truth:
            raise self._refusal(node, "is true or false, not a number; write 1 if ... else 0")
        return term

    def _term(self, node: ast.expr, nesting: int) -> _Term:
        if nesting > _MAX_NESTING:
            raise self._refusal(node, "is nested too deeply")
        term = self._unchecked(node, nesting + 1)
        self.largest = max(self.largest, -term.least, term.most)
        if self.largest > MAX_VALUE:
            raise self._refusal(node, "could pass 2^53 on a large map; use smaller numbers")
        if len(term.code) > MAX_INSTRUCTIONS or term.depth > MAX_STACK:
            raise self._refusal(node, "is too long; put some of its numbers in a table")
        return term

    def _unchecked(self, node: ast.expr, nesting: int) -> _Term:
        match node:
            case ast.Constant(bool(value)):
                return _constant(int(value))._replace(is_truth=True)
            case ast.Constant(int(value)):
                return _constant(value)
            case ast.Name(name) if name in VARIABLES:
                number = VARIABLES.index(name)
                return _Term(((postfix.VARIABLE, number),), 1, *_SPANS[number])
            case ast.Name(name) if any(name == table.name for table in self.tables):
                raise self._refusal(node, f"is a table; call it, as in {name}(rise)")
            case ast.Name(name):
                raise self._refusal(node, f"is unknown; {suggestion(name, VARIABLES)}")
            case ast.UnaryOp(ast.Not(), operand):
                return _negated(self.truth(operand, nesting))
            case ast.UnaryOp(ast.UAdd(), operand):
                return self._number(operand, nesting)
            case ast.UnaryOp(ast.USub(), operand):
                return _arithmetic(ast.Sub(), _constant(0), self._number(operand, nesting))
            case ast.BinOp(left, ast.Add() | ast.Sub() | ast.Mult() as sign, right):
                return _arithmetic(sign, self._number(left, nesting), self._number(right, nesting))
            case ast.BinOp(left, ast.FloorDiv() | ast.Mod() as sign, right):
                return _divided(sign, self._number(left, nesting), self._divisor(right, nesting))
            case ast.BinOp(op=ast.Div()):
                raise self._refusal(node, "may not be whole; use //, or multiply both sides")
            case ast.BoolOp(joiner, values):
                extreme = postfix.LEAST if isinstance(joiner, ast.And) else postfix.GREATEST
                return _extreme(extreme, [self.truth(value, nesting) for value in values])
            case ast.Compare(left, signs, rest) if all(type(s) in _COMPARISONS for s in signs):
                sides = pairwise([self._number(side, nesting) for side in (left, *rest)])
                links = [_compared(sign, *pair) for sign, pair in zip(signs, sides, strict=True)]
                return _extreme(postfix.LEAST, links)
            case ast.IfExp(condition, body, otherwise):
                one = self._term(body, nesting)
                other = (self.truth if one.is_truth else self._number)(otherwise, nesting)
                least, most = min(one.least, other.least), max(one.most, other.most)
                terms = self.truth(condition, nesting), one, other
                return _applied((postfix.SELECT, 0), terms, least, most, one.is_truth)
            case ast.Call(ast.Name(name), arguments, []):
                return self._call(node, name, [self._number(each, nesting) for each in arguments])
        raise self._refusal(node, f"is not allowed; use {_ALLOWED}")

    def _divisor(self, node: ast.expr, nesting: int) -> int:
        term = self._number(node, nesting)
        if not 0 < term.least == term.most <= MAX_WORD:
            raise self._refusal(node, f"is a divisor, so must be a constant from 1 to {MAX_WORD:,}")
        return term.most

    def _call(self, node: ast.expr, name: str, terms: list[_Term]) -> _Term:
        if name in FUNCTIONS:
            if len(terms) < 2:
                raise self._refusal(node, "needs two numbers or more")
            return _extreme(FUNCTIONS[name], terms)
        names = [table.name for table in self.tables]
        if name not in names:
            raise self._refusal(node, f"calls no table; {suggestion(name, [*names, *FUNCTIONS])}")
        table = self.tables[names.index(name)]
        if len(terms) != table.indices:
            needed = "one index" if table.indices == 1 else "two indices: a row and a column"
            raise self._refusal(node, f"must have {needed}")
        row_and_column = (*terms, _constant(1))[:2]
        least, most = int(table.array.min()), int(table.array.max())
        return _applied((postfix.LOOK_UP, names.index(name)), row_and_column, least, most)

    def _refusal(self, node: ast.expr, why: str) -> RulesError:
        part = self.text[node.col_offset : node.end_col_offset]
        return self._error(node.col_offset, f"{shown(part)} {why}")

    def _error(self, place: int, why: str) -> RulesError:
        return RulesError(f"in the test {self.name}, at character {place + 1}: {why}")


_COMPARISONS = {
    ast.Lt: postfix.LESS,
    ast.Gt: postfix.LESS,
    ast.LtE: postfix.AT_MOST,
    ast.GtE: postfix.AT_MOST,
    ast.Eq: postfix.EQUAL,
    ast.NotEq: postfix.EQUAL,
}


def _applied(
    instruction: tuple[int, int],
    terms: tuple[_Term, ...],
    least: int,
    most: int,
    is_truth: bool = False,
) -> _Term:
    code = (*(step for term in terms for step in term.code), instruction)
    depth = max(below + term.depth for below, term in enumerate(terms))
    return _Term(code, depth, least, most, is_truth)


def _constant(value: int) -> _Term:
    if not MAX_WORD < value <= MAX_VALUE:
        return _Term(((CONSTANT, value),), 1, value, value)
    high, low = divmod(value, 2**30)  # in parts that fit a word each
    product = _arithmetic(ast.Mult(), _constant(high), _constant(2**30))
    return _arithmetic(ast.Add(), product, _constant(low))


def _arithmetic(sign: ast.operator, a: _Term, b: _Term) -> _Term:
    if isinstance(sign, ast.Add):
        return _applied((postfix.ADD, 0), (a, b), a.least + b.least, a.most + b.most)
    if isinstance(sign, ast.Sub):
        return _applied((postfix.SUBTRACT, 0), (a, b), a.least - b.most, a.most - b.least)
    products = [x * y for x in (a.least, a.most) for y in (b.least, b.most)]
    return _applied((postfix.MULTIPLY, 0), (a, b), min(products), max(products))


def _divided(sign: ast.operator, term: _Term, by: int) -> _Term:
    if isinstance(sign, ast.Mod):
        return _applied((postfix.MODULO, by), (term,), 0, by - 1)
    return _applied((postfix.DIVIDE, by), (term,), term.least // by, term.most // by)


def _compared(sign: ast.cmpop, a: _Term, b: _Term) -> _Term:
    sides = (b, a) if isinstance(sign, ast.Gt | ast.GtE) else (a, b)
    term = _applied((_COMPARISONS[type(sign)], 0), sides, 0, 1, is_truth=True)
    return _negated(term) if isinstance(sign, ast.NotEq) else term


def _negated(term: _Term) -> _Term:
    return _applied((postfix.EQUAL, 0), (term, _constant(0)), 0, 1, is_truth=True)


def _extreme(operation: int, terms: list[_Term]) -> _Term:
    """The least or the greatest. Of truth values, that is `and` or `or`."""
    choose, result = min if operation == postfix.LEAST else max, terms[0]
    for term in terms[1:]:
        least, most = choose(result.least, term.least), choose(result.most, term.most)
        result = _applied((operation, 0), (result, term), least, most, term.is_truth)
    return result
