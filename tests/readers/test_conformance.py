"""Every reader works the whole rule as Python does."""

import re
from collections import Counter

import pytest

from tests.readers.asking import READERS
from tests.readers.conformance import TESTS, make_cases


@pytest.fixture(scope="module")
def cases(tmp_path_factory):
    return make_cases(tmp_path_factory.mktemp("conformance"))


def test_the_cases_meet_every_reason(cases):
    sights = [answer for request, answer in cases if request.startswith("explain")]
    reasons = Counter(re.match(r"\d (\D+) -?\d", sight)[1] for sight in sights)
    common = "clear", "close-range", "slope", "overtop", "wall", "overlay", "hindrance"
    for reason in (*common, "out-of-range", "adjacent", *TESTS):
        assert reasons[reason] >= 5, reason
    assert "no such mark" in (answer for _, answer in cases)
    assert max(int(answer) for request, answer in cases if request.startswith("hindrance")) > 2**16


@pytest.mark.parametrize("ask", [*READERS, "cpp"], indirect=True)
def test_every_answer_is_pythons(ask, cases):
    answers = ask([request for request, _ in cases])
    for number, ((request, right), answer) in enumerate(zip(cases, answers, strict=True)):
        if answer != right:
            opened = next(r for r, _ in reversed(cases[: number + 1]) if r.startswith("open"))
            assert (opened, request, answer) == (opened, request, right)
