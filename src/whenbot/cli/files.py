"""The subcommands that read and write schedules as files."""

import gc
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Literal

import typer

from whenbot.config.errors import BadInput

FormatOption = Annotated[Literal["yaml", "csv"] | None, typer.Option(help="Default: by the file's extension, or CSV.")]


def import_file(
    file: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="YAML or CSV, with when, to and text.")],
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say what would change, and save nothing.")] = False,
    date_order: Annotated[Literal["dmy", "mdy"] | None, typer.Option(help="How to read 3/4/2030.")] = None,
    format: FormatOption = None,
) -> None:
    """Add the schedules in a file, and update those that it names: all of them, or none."""
    from whenbot.cards.wording import plural
    from whenbot.cli.setup import Offline, offline
    from whenbot.platforms.cards import printable
    from whenbot.schedules.actors import OPERATOR
    from whenbot.schedules.exchange import Format, Importer, Plan
    from whenbot.schedules.exchange.formats import MOST_BYTES, check_size
    from whenbot.timing import Viewpoint, find_zone

    check_size(file.stat().st_size)
    with _many_objects(), _progress() as show:
        show("Reading", 0, None)
        with file.open("rb") as opened:
            content = opened.read(MOST_BYTES + 1)
        check_size(len(content))  # a pipe has no size beforehand
        sheet = Format(format or Format.of(file.name)).read(content)

        async def work(it: Offline) -> Plan:
            viewpoint = Viewpoint(it.now, find_zone(it.settings.timezone), date_order=date_order)
            importer = Importer(it.operations, OPERATOR, viewpoint)
            plan = await importer.plan(sheet, lambda done: show("Checking", done, len(sheet.rows)))
            if not dry_run:
                show("Saving", len(sheet.rows), len(sheet.rows))
                await importer.save(plan)
            return plan

        plan = offline(work)
    print(f"{'Would import' if dry_run else 'Imported'} {plural(plan.total, 'schedule')}: {plan.counts()}.")
    for line in plan.details():
        print(printable(line))


def export(
    file: Annotated[Path | None, typer.Argument(dir_okay=False, help="Default: standard output.")] = None,
    format: FormatOption = None,
) -> None:
    """Write the active and paused schedules, in the form that `import` reads."""
    from whenbot.cli.setup import offline
    from whenbot.schedules.actors import OPERATOR
    from whenbot.schedules.exchange import Format, exported_rows

    chosen = Format(format or Format.of(file.name if file else ""))
    with _many_objects(), _progress() as show:
        show("Exporting", 0, None)
        rows = offline(lambda it: exported_rows(it.database, it.operations.views, OPERATOR, it.now))
        content = chosen.write(rows, as_file=file is not None)
    if file:
        _write(file, content)
    else:
        sys.stdout.buffer.write(content)
    if caveat := chosen.caveat(rows):
        print(caveat, file=sys.stderr)


def read_text(file: Path) -> str:
    try:
        return file.read_bytes().decode("utf-8-sig")
    except UnicodeDecodeError:
        raise BadInput(f"{file} is not UTF-8 text. Save it again as UTF-8.") from None


def _write(file: Path, content: bytes) -> None:
    """Only its owner can read it, and it appears only once it is whole."""
    try:
        if file.exists() and not file.is_file():  # a device or pipe must not be replaced
            file.write_bytes(content)
            return
        with tempfile.TemporaryDirectory(dir=(target := file.resolve()).parent) as folder:
            (partial := Path(folder, target.name)).touch(0o600)
            partial.write_bytes(content)
            partial.replace(target)
    except OSError as error:
        raise BadInput(f"Cannot write {file}: {error.strerror}.") from None


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int | None], None]]:
    if not sys.stderr.isatty():
        yield lambda stage, done, total: None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda stage, done, total: bar.update(task, description=stage, completed=done, total=total)


@contextmanager
def _many_objects() -> Iterator[None]:
    """Nearly all of them live to the end, so searching them for cycles would take a third of the time, for nothing."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
