"""Tells a command's arguments from its options."""

import re
from itertools import islice

import click

_NEGATIVE_LABEL = re.compile(r"-(?!-).*\d")


def labels_as_arguments(command: click.Command, words: list[str]) -> list[str]:
    """A command's words, put so that a label such as -2.00 is not taken for an option."""
    values_after = {
        name: 0 if option.is_flag or option.count else option.nargs
        for option in command.params
        if isinstance(option, click.Option)
        for name in option.opts
    }
    options: list[str] = []
    arguments: list[str] = []
    rest = iter(words)
    for word in rest:
        is_label = _NEGATIVE_LABEL.match(word) and word[:2] not in values_after
        if word == "--":
            arguments += rest
        elif is_label or not word.startswith("-") or word == "-":
            arguments.append(word)
        else:
            values = list(islice(rest, values_after.get(word, 0)))
            if len(values) < values_after.get(word, 0):
                return [*options, word, *values]  # for click to say that a value is missing
            options += [word, *values]
    return [*options, "--", *arguments] if any(map(_NEGATIVE_LABEL.match, arguments)) else words
