"""`hexlos edit`."""

import warnings
import webbrowser
from threading import Thread
from typing import Any

import click

import hexlos
from hexlos.cli.grouped_help import GroupedCommand
from hexlos.cli.loading import parted
from hexlos.cli.map_options import map_options
from hexlos.cli.output import json_option, report
from hexlos.cli.rule_options import rule_options
from hexlos.cli.serve import port_option
from hexlos.errors import needing_packages
from hexlos.rules.files import changed_rules


@click.command("edit", cls=GroupedCommand)
@click.argument("source", metavar="MAP")
@click.option("--underlay", metavar="SCAN", help="A picture of the paper map, to trace.")
@port_option(8001)
@click.option("--no-browser", is_flag=True, help="Only print the page's address.")
@rule_options
@map_options
@json_option
def command(
    source: str, underlay: str | None, port: int, no_browser: bool, as_json: bool, **options: Any
) -> None:
    """Paint a map in the browser, and watch sight change. MAP is a CSV file or a scenario.

    A CSV file that does not exist starts as a new map. Save also writes the flags into MAP.

    \b
    Example:
      hexlos edit field.csv --underlay scan.jpg
    """
    with needing_packages("hexlos edit", "serve"):
        from hexlos.editor.draft import Draft
        from hexlos.editor.routes import Editor
        from hexlos.editor.underlay import read_underlay
        from hexlos.server.listening import serve

    options, rule_flags = parted(options)
    draft = Draft(source, options, lambda rules: changed_rules(rules, rule_flags))
    editor = Editor(draft, read_underlay(underlay) if underlay else None)
    for warning in draft.warnings:
        warnings.warn(f"{source}: {warning}", hexlos.MapWarning, stacklevel=1)
    warnings.simplefilter("ignore", hexlos.MapWarning)  # from now on the page shows them
    draft.get().los.viewshed(int(draft.map.present.argmax()))  # compiles, before the page waits
    warned_of = None

    def announce(url: str) -> None:
        url += f"?key={editor.key}"
        report(
            as_json, {"file": source, "url": url}, f"Editing {source} at {url} (Ctrl+C stops it)"
        )
        if not no_browser:  # on a thread, since some browsers do not return until they close
            Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    def may_stop() -> bool:
        nonlocal warned_of
        if not draft.has_work or draft.is_kept or warned_of is draft.map:
            return True
        warned_of = draft.map
        click.echo(
            "\nThere are unsaved changes. Save in the page, or Ctrl+C again drops them.", err=True
        )
        return False

    serve(draft.get, port=port, ready=announce, routes=editor.routes(), may_stop=may_stop)
    if draft.has_work and draft.is_kept:
        click.echo(f"Unsaved changes are kept: `hexlos edit {source}` restores them.", err=True)
