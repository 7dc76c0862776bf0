"""A whole rule as 32-bit words, for readers in other languages. docs/format.md has the layout."""

import numpy as np
from numpy.typing import NDArray

from hexlos.rules.options import Rules

NO_SLOPES, BY_THRESHOLDS, EXACT = range(3)


def encode(rules: Rules) -> NDArray[np.int32]:
    rule_set = rules.rule_set
    words = [
        rules.hexside == "both",
        rules.overtop,
        rules.max_range or -1,
        rules.eye,
        rules.hindrance_limit or 0,
        rules.hindrance_total == "max",
        rule_set.corners,
        rule_set.close_range,
        rules.units_reach,
        BY_THRESHOLDS if rule_set.rounds else EXACT if rule_set.slopes else NO_SLOPES,
        len(rule_set.tables),
    ]
    for table in rule_set.tables:
        words += [*table.array.shape, *table.array.flat]
    words.append(len(rule_set.tests))
    for test in rule_set.tests:
        words += [len(test.name), *test.name.encode("ascii"), len(test.code)]
        words += [word for instruction in test.code for word in instruction]
    return np.array(words, "<i4")
