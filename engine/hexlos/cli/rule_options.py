"""The flags that choose the rules, made from the fields of `Rules`."""

from dataclasses import fields

import click

from hexlos.cli.map_options import Command
from hexlos.cli.output import flag_for
from hexlos.rules import Rules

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
