"""No map or rule in a file makes a reader crash, hang or read outside it."""

import pytest

from tests.readers.asking import DAMAGED
from tests.readers.forged_rules import (
    COLS,
    LAST,
    ROWS,
    TYPES,
    build_with_everything,
    random_requests,
    values,
    with_values,
)
from tests.readers.forging import Forgery

OPTIONS = [0, 1, -1, 0, 3, 0, 0, 0, 4, 0]
PUSH, RISE, ADD, TIMES, DIVIDE, MODULO, SELECT, TABLE = 0, 1, 2, 4, 5, 6, 12, 13
MOST = 2**31 - 1


def rule(*instructions, tables=(0,), name=b"t", tests=1):
    words = [word for instruction in instructions for word in instruction]
    return [*OPTIONS, *tables, tests, *[len(name), *name, len(instructions), *words] * tests]


ONE = (PUSH, 1)
BAD_RULES = {
    "nothing": [],
    "only options": OPTIONS,
    "a word left over": [*rule(ONE), 0],
    "a word short": rule(ONE)[:-1],
    "a fourth kind of slope": [*OPTIONS[:-1], 3, 0, 0],
    "a close range of 5": [*OPTIONS[:7], 5, 4, 0, 0, 0],
    "no instructions": rule(),
    "257 instructions": rule(ONE, *[(DIVIDE, 1)] * 256),
    "258 instructions in all": rule(ONE, *[(DIVIDE, 1)] * 128, tests=2),
    "17 tests": rule(ONE, tests=17),
    "a name of 41 letters": rule(ONE, name=b"x" * 41),
    "an escape in a name": rule(ONE, name=b"\x1b"),
    "an unknown op": rule(ONE, (14, 0)),
    "a fifth variable": rule((RISE, 4)),
    "too few operands": rule(ONE, ONE, (SELECT, 0)),
    "two results": rule(ONE, ONE),
    "a stack of 33": rule(*[ONE] * 33, *[(ADD, 0)] * 32),
    "division by 0": rule(ONE, (DIVIDE, 0)),
    "modulo -1": rule(ONE, (MODULO, -1)),
    "a table that is not there": rule(ONE, ONE, (TABLE, 1), tables=(1, 1, 1, 7)),
    "a table with no rows": rule(ONE, tables=(1, 0, 1)),
    "a table that overflows": rule(ONE, tables=(1, 65536, 65536)),
}
EXTREME_RULES = {
    "a stack of 32": rule(*[ONE] * 32, *[(ADD, 0)] * 31),
    "16 tests": rule(ONE, tests=16, name=b"x" * 40),
    "an index that overflows": rule(
        (PUSH, MOST), *[(PUSH, MOST), (TIMES, 0)] * 60, ONE, (TABLE, 0), tables=(1, 2, 1, 7, 7)
    ),
}
BAD_VALUES = {
    "map/level": (16001, -16001, -32768),
    "map/obstacle": (-1, 32767),
    "map/crest": (2,),
    "map/terrain": (9, 65535),
}
BAD_WALLS = (0, LAST + 1, 1), (-1, 0, 1), (0, 2, 1), (0, 0, 1), (0, 1, -1), (0, 1, 32000), (0, 1)


@pytest.fixture(scope="module")
def wholes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    return [build_with_everything(folder / f"{matrix}.h5", matrix) for matrix in (True, False)]


def answers_to(ask, files, folder, request):
    paths = [file.sealed().save(folder / f"{n}.h5") for n, file in enumerate(files.values())]
    answers = ask([each for path in paths for each in (f"open {path}", request)])
    first = [b if a == f"{ROWS} {COLS}" else a for a, b in zip(*[iter(answers)] * 2, strict=True)]
    return dict(zip(files, first, strict=True))


def test_a_bad_rule_or_map_is_damage(ask, wholes, tmp_path):
    whole = wholes[1]
    files = {name: with_values(whole, "rule/code", words) for name, words in BAD_RULES.items()}
    files |= {wall: with_values(whole, "map/walls", wall) for wall in BAD_WALLS}
    for name, bad in BAD_VALUES.items():
        files |= {(name, v): with_values(whole, name, [v, *values(whole, name)[1:]]) for v in bad}
    files |= {f"short {name}": with_values(whole, name, values(whole, name)[:-1]) for name in TYPES}
    needed = "rule/code", "thresholds", "map/level", "map/obstacle", "map/crest", "map/present"
    files |= {f"no {name}": Forgery(whole).without(name) for name in needed}
    assert answers_to(ask, files, tmp_path, "sees 0 1") == dict.fromkeys(files, DAMAGED)


def test_a_rule_at_the_limits_is_worked(ask, wholes, tmp_path):
    files = {
        name: with_values(wholes[1], "rule/code", code) for name, code in EXTREME_RULES.items()
    }
    # The town in 17 is under overtop from this height, so only the test can block.
    assert answers_to(ask, files, tmp_path, "sees_at 3 38 0 50") == dict.fromkeys(files, "0")


@pytest.fixture(scope="module")
def forged_answers(wholes, sanitized_c, tmp_path_factory):
    requests = random_requests(wholes, tmp_path_factory.mktemp("forged"), count=150, seed=0)
    return requests, sanitized_c(requests)


@pytest.mark.parametrize("ask", ["cpp", "csharp", "java", "node"], indirect=True)
def test_readers_agree_on_random_forgeries(ask, forged_answers):
    requests, expected = forged_answers
    assert min(expected.count(answer) for answer in ("ok", DAMAGED, "-1", "0")) > 20
    answers = zip(requests, ask(requests), expected, strict=True)
    assert [(request, got, right) for request, got, right in answers if got != right][:5] == []
