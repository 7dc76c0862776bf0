import sys

from hexlos.errors import MissingExtra, needing_packages


def run() -> None:
    try:
        with needing_packages("The hexlos command"):
            from hexlos.cli import main

            main(prog_name="hexlos")
    except MissingExtra as error:
        sys.exit(f"Error: {error}")


if __name__ == "__main__":
    run()
