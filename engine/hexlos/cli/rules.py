"""`hexlos rules`."""

import click

from hexlos.rules import RULE_SETS
from hexlos.rules.files import starting_text


@click.command("rules")
@click.argument("name", type=click.Choice(RULE_SETS))
def command(name: str) -> None:
    """Print a built-in rule set as a rule file, to change and pass to --rules.

    \b
    Example:
      hexlos rules battletech > mine.toml
    """
    click.echo(starting_text(name), nl=False)
