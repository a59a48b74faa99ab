"""What only the terminal does: forms one field at a time, and files by their paths."""

import io
from pathlib import Path
from unittest.mock import Mock

import pytest
from prompt_toolkit.application import create_app_session
from prompt_toolkit.input import create_pipe_input
from prompt_toolkit.output import DummyOutput
from rich.console import Console

from tests.bot import on
from tests.processes import finished
from whenbot.cards.answers import remark_card
from whenbot.cli.setup import checked_settings
from whenbot.platforms.cards import Card
from whenbot.platforms.forms import Choice, Entry, Field, Form
from whenbot.platforms.posts import Address, File, PlatformError, Post
from whenbot_terminal import files
from whenbot_terminal.adapter import TerminalAdapter
from whenbot_terminal.forms import Filling
from whenbot_terminal.prompted import Prompted
from whenbot_terminal.screen import Screen

FIELDS = (
    Field("text", "Text", Entry.LINES, "one"),
    Field("size", "Size", Entry.CHOICE, "s", choices=(Choice("s", "Small"), Choice("l", "Large")), required=True),
    Field("name", "Name", value="old"),
)


async def test_piped_lines_fill_in_a_form_and_only_its_errors_are_asked_again():
    first = ["", "Standup\\", "in 5", "Friday 9am", "weekly", "", "", "soonish", "#eng", "-", "", "standup", ""]
    more = ["more", "", "", "5 minutes", "/save"]
    lines = ["", "/schedule", *first, *more, "3 times", "", "edit standup", "/cancel", "new", "message"]
    code, printed = await finished("chat", typed="\n".join(lines), WHENBOT_WEB="off")
    assert code == 0 and printed.count("\nEnd ") == 2 and printed.count("\nTime zone ") == 1
    assert "│ Standup\n│ in 5\nWhere: #eng\nWhen: every Friday at 9am, until" in printed
    assert "Heads-up: 5 minutes" in printed and printed.count("nothing is saved") == 2


@pytest.mark.parametrize(
    ("keys", "values"),
    [
        ("\x1b\rtwo\rhuge\rl\r\x15\r\r", {"text": "one\ntwo", "size": "l", "name": ""}),
        ("!\x13", {"text": "one!", "size": "s", "name": "old"}),
        ("\r\r\r/again\r\r\rer\r\x13", {"text": "one", "size": "s", "name": "older"}),
        ("\r\x03", None),
    ],
)
async def test_at_a_keyboard_each_value_is_there_to_be_edited(keys, values):
    with create_pipe_input() as keyboard, create_app_session(keyboard, DummyOutput()):
        keyboard.send_text(keys)
        filled = await Filling(Form("a", "A", "Save", FIELDS), Prompted(), Screen(Console(file=io.StringIO()))).fill(())
    assert (filled and filled.values) == values


@pytest.mark.parametrize(
    ("line", "text", "names"),
    [
        ("see < a b.txt", "see", ["a b.txt"]),
        ("see <'a b.txt' < a\\ b.txt < \"it's\"", "see", ["a b.txt", "a b.txt", "it's"]),
        ("say 1 < 2 < it's", "say 1 < 2", ["it's"]),
        ("say a < b", "say a < b", []),
        ("say < .", "say < .", []),
        ("say < " + "x" * 300, "say < " + "x" * 300, []),
    ],
)
def test_a_path_at_the_end_of_a_line_is_attached_if_there_is_such_a_file(line, text, names):
    for name in ("a b.txt", "it's"):
        Path(name).write_text("hi")
    rest, uploads = files.attached_to(line)
    assert (rest, [one.name for one in uploads]) == (text, names)


def test_a_file_over_the_limit_is_refused():
    Path("big").write_bytes(b"123")
    (upload,) = files.attached_to("< big")[1]
    assert files.read(upload, 3) == b"123"
    with pytest.raises(PlatformError, match="too large"):
        files.read(upload, 2)


@pytest.mark.parametrize("name", ["../../out.txt", "..", "\x1b[2J.txt", "é" * 300 + ".png"])
def test_a_post_s_file_is_saved_privately_whatever_its_name(tmp_path, name):
    path = files.save(tmp_path / "downloads", File("id", name, 2, b"hi"))
    assert path.resolve().parents[1] == tmp_path / "downloads" and path.name.isprintable()
    assert (path.read_bytes(), path.stat().st_mode & 0o77, path.parent.stat().st_mode & 0o77) == (b"hi", 0, 0)


@on("terminal")
async def test_a_post_carries_its_files_and_removes_the_one_before(stage, bot):
    await stage.command("member", 'post in #eng every hour "Menu"', files={"a b.txt": b"soup"})
    await stage.command("member", f"edit {(await bot.only()).id} replace previous")
    for _ in range(2):
        await bot.settle(hours=1)
    assert [(one.files, one.deleted) for one in stage.posts("eng")] == [
        ({"a b.txt": b"soup"}, True),
        ({"a b.txt": b"soup"}, False),
    ]


@on("terminal")
async def test_a_fixed_line_is_shown_above_a_result(stage, bot, model):
    model.script += ["All is well."]
    await stage.command("owner", "prompt in 1 hour in #eng: check")
    await stage.command("owner", f'edit {(await bot.only()).id} above "**News**"')
    await bot.advance(hours=1)
    assert "**News**\nAll is well." in (await stage.post("eng")).text


async def test_a_post_is_stamped_in_the_zone_that_is_set(monkeypatch):
    monkeypatch.setenv("WHENBOT_TIMEZONE", "Kathmandu")
    screen = Mock(Screen)
    await TerminalAdapter(checked_settings(), None, screen).send(Address("eng"), Post("tick"), "key", 0)
    assert f"{screen.show_post.call_args.args[2]:%z}" == "+0545"


def test_a_result_is_shown_and_a_refused_request_is_not_repeated():
    screen = Screen(Console(file=(shown := io.StringIO())))
    screen.show_card(Card("Latest result", typed="All is well."))
    screen.show_card(remark_card("I can't find a time in that.", "remind me to stretch"))
    assert ("All is well." in shown.getvalue(), "stretch" in shown.getvalue()) == (True, False)
