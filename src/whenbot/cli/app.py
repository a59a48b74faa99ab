"""The command's name and subcommands."""

import atexit
import gc
import sys
from typing import Annotated

import typer

from whenbot.cli import administration, automation, bot, data, files, guided, manage, web
from whenbot.cli.when import when
from whenbot.config.errors import SettingError, WhenbotError

app = typer.Typer(
    help="Schedule messages and AI agent prompts in Slack and Discord, in plain English.",
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"whenbot {version('whenbot')}")
        raise typer.Exit


@app.callback()
def _options(
    _: Annotated[bool, typer.Option("--version", callback=_show_version, help="Show the version.")] = False,
) -> None:
    pass


app.command()(guided.init)
app.command()(guided.doctor)
app.command()(bot.chat)
app.command()(bot.serve)
app.command()(web.web)
app.command()(web.dashboard)
app.add_typer(web.token, name="token")
app.command()(when)
app.command()(manage.add)
app.command("list")(manage.list_schedules)
app.command()(manage.show)
app.command()(manage.history)
app.command()(manage.run)
app.command()(manage.preview)
app.command()(manage.result)
app.command("set")(manage.change)
app.command()(manage.pause)
app.command()(manage.resume)
app.command()(manage.skip)
app.command()(manage.cancel)
app.command()(manage.undo)
app.command()(manage.duplicate)
app.command()(manage.stop)
administration.add_to(app)
app.command()(manage.memory)
app.command()(automation.report)
app.command()(automation.routines)
app.command()(automation.wake)
app.add_typer(automation.flow, name="flow")
app.command()(manage.health)
app.command("import")(files.import_file)
app.command()(files.export)
app.command()(data.backup)
app.command()(data.copy_database)


def main() -> None:
    # Nearly all that the imports make lives to the end, so searching it for cycles, then or at exit, finds nothing.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    try:
        app()
    except WhenbotError as error:
        print(error, file=sys.stderr)
        # Apart from other failures, so that a supervisor knows that starting it again will not help.
        sys.exit(2 if isinstance(error, SettingError) else 1)
