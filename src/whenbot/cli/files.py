"""The subcommands that read and write schedules as CSV."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from whenbot.config.errors import BadInput


def import_file(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="CSV with the columns when, to and text.")],
) -> None:
    """Add the schedules in a CSV file: all of them, or none."""
    from whenbot.cards.wording import plural
    from whenbot.cli.setup import offline
    from whenbot.schedules.spreadsheet import import_csv, unused_columns

    text = read_text(file, "In your spreadsheet, save it as “CSV UTF-8”.")
    added = offline(lambda it: import_csv(it.operations, text, it.settings.timezone, it.now))
    print(f"Imported {plural(len(added), 'schedule')}.")
    if unused := unused_columns(text):
        print(f"These columns were not used: {', '.join(unused)}.", file=sys.stderr)


def read_text(file: Path, fix: str = "Save it again as UTF-8.") -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8 text. {fix}") from None


def export(
    file: Annotated[Path | None, typer.Argument(dir_okay=False, help="Default: standard output.")] = None,
) -> None:
    """Write the active and paused schedules as CSV, in the form that `import` reads."""
    from whenbot.cli.setup import offline
    from whenbot.schedules.spreadsheet import export_csv

    text = offline(lambda it: export_csv(it.operations, it.now))
    if file is None:
        sys.stdout.buffer.write(text.encode())
        return
    try:
        # Without the byte-order mark, Excel takes the file for a legacy code page.
        file.write_bytes(text.encode("utf-8-sig"))
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.") from None
