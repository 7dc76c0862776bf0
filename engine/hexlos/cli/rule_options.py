"""The flags that choose the rules, made from the fields of `Rules`."""

from collections.abc import Callable
from dataclasses import fields
from typing import Any

import click

from hexlos.cli.map_options import Command
from hexlos.cli.output import flag_for
from hexlos.rules import Rules
from hexlos.rules.files import changed_rules

_FLAGS = [rule for rule in fields(Rules) if rule.metadata]

threads_option = click.option("--threads", type=click.IntRange(min=1), help="[default: all cores]")


def rule_options(command: Command) -> Command:
    """Adds the flags. Each is None unless it is given."""
    for rule in reversed(_FLAGS):
        flag = "--rules" if rule.name == "name" else flag_for(rule.name)
        settings, default = dict(rule.metadata), rule.default
        if isinstance(default, bool) or settings.get("type") is bool:
            flag, default = f"{flag}/--no-{flag[2:]}", flag[2:] if default else f"no-{flag[2:]}"
        if isinstance(default, tuple):
            default = ",".join(map(str, default))
        if "choices" in settings:
            settings["type"] = click.Choice(list(settings.pop("choices")))
        if default not in (None, ""):
            settings["help"] += f"  [default: {default}]"
        command = click.option(flag, rule.name, default=None, **settings)(command)
    return command


def take_rule_flags(options: dict[str, Any]) -> Callable[[Rules | None], Rules]:
    """Removes the rule flags from `options`. The result lays them over a scenario's rules."""
    flags = {rule.name: options.pop(rule.name) for rule in _FLAGS}
    given = {name: value for name, value in flags.items() if value is not None}
    return lambda rules: changed_rules(rules, given)
