"""The flags that every command which loads a map shares, made from the table of map options."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import click

from hexlos.cli.output import flag_for
from hexlos.files.built import is_hexlos_file
from hexlos.sources.options import OPTIONS

Command = TypeVar("Command", bound=Callable[..., Any])


def map_flags(*names: str) -> Callable[[Command], Command]:
    """Adds the flags with these option names. Each is None unless it is given."""

    def decorate(command: Command) -> Command:
        for name in reversed(names):
            command = _flag(name)(command)
        return command

    return decorate


def _flag(name: str) -> Callable[[Command], Command]:
    option, flag = OPTIONS[name], flag_for(name)
    text = option.help[0].upper() + option.help[1:]
    settings: dict[str, Any] = {"default": None, "help": text, **option.flag}
    if isinstance(option.form, tuple):
        settings["type"] = click.Choice(option.form, case_sensitive=False)
    elif option.form:
        settings |= {"metavar": option.form, "nargs": len(option.form.split())}
    else:
        settings["is_flag"] = True
        if name != "allow_remote":  # the others may be on in a scenario file
            flag += f"/--no-{flag[2:]}"
    if option.table:
        settings |= {"multiple": True, "callback": _table, "help": f"{text} Repeat for more."}
    elif settings.get("multiple"):
        settings["callback"] = lambda _, __, given: given or None
    return click.option(flag, name, **settings)


def _table(_: click.Context, __: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str] | None:
    for pair in pairs:
        if "=" not in pair:
            raise click.BadParameter(f"{pair!r} has no '='")
    return dict(pair.split("=", 1) for pair in pairs) or None


map_options = map_flags(*OPTIONS)
"""Adds every map flag. The command takes them as `**options`, for `hexlos.load`."""


def is_built(sources: Sequence[str], options: Mapping[str, Any]) -> bool:
    """For a command that takes either a map or a built file. The second takes no `options`."""
    built = len(sources) == 1 and is_hexlos_file(sources[0])
    if built and any(value is not None for value in options.values()):
        raise click.UsageError("a built file has its own map and rules; drop their flags")
    return built
