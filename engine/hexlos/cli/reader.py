"""`hexlos reader`."""

from pathlib import Path

import click

from hexlos import readers
from hexlos.cli.output import json_option, report
from hexlos.errors import FileError, reason
from hexlos.files.writing import refuse_existing, replacing


@click.command()
@click.argument("language", type=click.Choice(list(readers.FILES), case_sensitive=False))
@click.option(
    "-o",
    "--output",
    "folder",
    metavar="FOLDER",
    type=click.Path(path_type=Path),
    default=".",
    help="Where to write it.  [default: here]",
)
@click.option("--force", is_flag=True, help="Replace a file of that name that differs.")
@json_option
def command(language: str, folder: Path, force: bool, as_json: bool) -> None:
    """Write the reader for a game in another language.

    It is one file with no dependencies, and answers from a built file with no Python.

    \b
    Example:
      hexlos reader javascript -o game
    """
    texts = {
        folder / name: (readers.FOLDER / name).read_bytes() for name in readers.FILES[language]
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, text in texts.items():
            # The file that is there may be the user's own, or a reader that they have changed.
            if not force and not (path.is_file() and path.read_bytes() == text):
                refuse_existing(path)
    except OSError as error:
        raise FileError(f"the reader cannot be written to {folder}: {reason(error)}") from error
    for path, text in texts.items():
        with replacing(path) as scratch:
            scratch.write_bytes(text)
    paths = [str(path) for path in texts]
    report(as_json, {"paths": paths}, f"Wrote {' and '.join(paths)}")
