"""Modals, the menu on a message, and suggestions."""

import asyncio
from dataclasses import replace

import pytest

from tests.discord_adapter.running import CARD, KEY, running
from tests.stages.discord.world import VOICE
from whenbot.platforms.cards import Button, Card
from whenbot.platforms.events import Reply, Shortcut, Submit, Suggestion, Typing
from whenbot.platforms.forms import Choice, Entry, Field, Form
from whenbot.platforms.posts import Address, Post
from whenbot_discord import interactions

KINDS = (Choice("message", "A message"), Choice("prompt", "A prompt"))
FORM = Form(
    "edit:a1",
    "Edit",
    "Save",
    (
        Field("name", "Name", hint="Optional"),
        Field("text", "Text", Entry.LINES, "Standup", required=True),
        Field("kind", "Kind", Entry.CHOICE, "message", choices=KINDS, required=True),
        Field("channels", "Channels", Entry.CHANNELS),
        Field("people", "People", Entry.PEOPLE),
    ),
)
OPENER = Card("Standup", buttons=(Button("Edit", "form:edit:a1"),))


@pytest.fixture(autouse=True)
def with_a_form(script):
    script.reply = Reply(OPENER, form=FORM)


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(interactions, "PATIENCE", 0.01)


def showing(*fields):
    return Reply(OPENER, form=replace(FORM, fields=fields))


async def test_the_command_alone_opens_a_form_that_outlives_a_restart(stage, script):
    async with running(stage, script) as adapter:
        form = await stage.command("member", "")
        assert not adapter.client._connection._view_store._modals
    assert (form.title, form.notes["Name"], form.choices) == ("Edit", "Optional", {"Kind": ["A message", "A prompt"]})
    assert form.values == {"Name": "", "Text": "Standup", "Kind": "A message", "Channels": "", "People": ""}
    text, channels = " a & <b> *c*\n\\ ", f"{stage.tag('eng')} {stage.tag('ideas')}"
    async with running(stage, script):
        entered = {"Text": text, "Kind": "A prompt", "Channels": channels, "People": stage.tag("other")}
        answer = await stage.submit("member", form, entered)
    event = script.events[-1]
    assert (type(event), event.form, event.channel) == (Submit, "edit:a1", stage.ids["eng"])
    picked = {"kind": "prompt", "channels": channels, "people": stage.tag("other")}
    assert event.values == {"name": "", "text": text} | picked
    assert (answer.text, answer.only_for, list(answer.buttons)) == ("Standup", "member", ["Edit"])


async def test_a_form_is_answered_in_place_of_the_private_card_that_opened_it(stage, script, adapter):
    card = await stage.command("member", "show")
    form = await stage.click("member", card, "Edit")
    script.reply = Reply(CARD)
    assert await stage.submit("member", form) is card
    assert (card.text, len(stage.seen)) == ("Saved\nEvery day", 1)


@pytest.mark.parametrize("where", ["eng", "@member"])
@pytest.mark.parametrize("reply", [Reply(CARD), None])
async def test_a_form_never_replaces_a_post(stage, script, adapter, where, reply):
    to = Address(stage.ids[where.lstrip("@")], is_person=where == "@member")
    await adapter.send(to, Post("Stretch", buttons=OPENER.buttons), KEY, 0)
    post = await stage.post(where)
    form = await stage.click("member", post, "Edit")
    script.reply = reply
    answer = await stage.submit("member", form)
    assert (post.body, post.updates, post.deleted) == ("Stretch", 0, False)
    assert answer.private if reply else list(stage.world.messages) == [post.id]


async def test_a_slow_form_is_left_to_the_button_on_its_card(stage, impatient):
    async def once_acknowledged(_):
        await stage.until(lambda: all(each.acknowledged for each in stage.rest.interactions.values()))
        return Reply(OPENER, form=FORM)

    async with running(stage, once_acknowledged):
        answer = await stage.command("member", "")
    assert (answer.only_for, list(answer.buttons)) == ("member", ["Edit"])


async def test_a_refusal_to_open_a_form_is_a_card(stage, script, adapter):
    script.reply = Reply(Card("Not yours"))
    assert (await stage.command("member", "")).text == "Not yours"


async def test_a_form_that_discord_refuses_leaves_its_card(stage, script, adapter, caplog):
    script.reply = showing(Field("text", "Text", value="x" * 4001))
    assert (await stage.command("member", "")).text == "Standup"
    assert "edit:a1 could not be opened" in caplog.text


async def test_with_nothing_to_say_the_command_alone_leaves_no_spinner(stage, script, adapter, impatient):
    script.reply = None
    assert (await stage.command("member", ""), stage.world.messages) == (None, {})


async def test_of_two_processes_the_one_that_took_the_command_opens_the_form(stage):
    passed = asyncio.Event()

    async def passing(_):
        passed.set()

    async def taking(_):
        await passed.wait()
        await taker.person(stage.workspace, stage.ids["member"])
        return Reply(OPENER, form=FORM)

    async with running(stage, passing), running(stage, taking) as taker:
        assert (await stage.command("member", "")).title == "Edit"


@pytest.mark.parametrize(("age", "seconds"), [(0.25, 1.25), (1.5, 0.5), (-40, 1.5), (40, 1.5)])
def test_time_on_the_way_is_taken_from_the_wait_unless_a_clock_is_wrong(age, seconds):
    assert interactions.patience(age) == seconds


@pytest.mark.parametrize("filler", ["a", "😀"])
async def test_the_largest_form_opens_and_comes_back_whole(stage, script, adapter, filler):
    choices = tuple(Choice(f"{n}".ljust(75, "v"), f"{n}".ljust(75, filler)) for n in range(25))
    people = " ".join(f"<@{id}>" for id in stage.world.users)
    entries = {Entry.LINE: filler * 4000, Entry.LINES: f"{filler}\n" * 2000, Entry.CHOICE: choices[-1].value}
    entries |= {Entry.CHANNELS: f"{stage.tag('eng')} {stage.tag('ideas')}", Entry.PEOPLE: people}
    fields = tuple(
        Field(entry.name.lower(), entry.name.ljust(45, filler), entry, value, filler * 100, filler * 100, choices, True)
        for entry, value in entries.items()
    )
    script.reply = Reply(OPENER, form=Form("f" * 60, filler * 24, "Save", fields))
    await stage.submit("member", await stage.command("member", ""))
    assert (script.events[-1].form, script.events[-1].values) == ("f" * 60, {f.key: f.value for f in fields})


async def test_an_error_takes_the_place_of_the_hint_and_is_shortened(stage, script, adapter):
    script.reply = showing(Field("when", "When", value="soon", hint="In English", error="No time\nin that. " * 50))
    form = await stage.command("member", "")
    assert form.values == {"When": "soon"}
    assert (form.notes["When"].startswith("⚠ No time in that."), form.notes["When"][-1]) == (True, "…")


async def test_no_two_openings_of_a_form_share_an_id(stage, adapter):
    forms = [await stage.command("member", "") for _ in range(2)]
    assert len({form.native[0]["custom_id"] for form in forms}) == 2


@pytest.mark.parametrize("channel", ["eng", "@member"])
async def test_a_value_that_its_field_could_not_show_is_not_lost(stage, script, channel):
    world = stage.world
    fields = (
        Field("voice", "Voice", Entry.CHANNELS, f"{stage.tag('eng')} <#{world.add_channel('call', VOICE)}>"),
        Field("old", "Old", Entry.CHANNELS, f"<#{world.add_thread(stage.ids['eng'], 'old', archived=True)}>"),
        Field("role", "Role", Entry.PEOPLE, stage.tag("team")),
        Field("me", "Me", Entry.PEOPLE, stage.tag("member")),
        Field("line", "Line", value="two\nlines"),
    )
    script.reply = showing(*fields)
    async with running(stage, script):
        await stage.submit("member", await stage.command("member", "", channel))
    assert script.events[-1].values == {field.key: field.value for field in fields}


@pytest.mark.parametrize("channel", ["eng", "@member"])
async def test_the_menu_on_a_message_opens_a_form_about_it(stage, script, adapter, channel):
    form = await stage.shortcut("member", channel, f"ask <@!{stage.ids['other']}> & *go*")
    event, (message,) = script.events[-1], stage.world.messages
    assert (form.title, type(event), event.text) == ("Edit", Shortcut, f"ask {stage.tag('other')} & *go*")
    server = stage.workspace if channel == "eng" else "@me"
    assert event.link == f"https://discord.com/channels/{server}/{event.channel}/{message}"


async def test_the_menu_on_a_post_leaves_out_its_small_print(stage, script, adapter):
    await stage.shortcut("member", "@member", "Stretch\n-# Scheduled by you · 0123abcd")
    assert script.events[-1].text == "Stretch"


async def test_suggestions_are_cut_to_discords_limits_and_their_commands_never(stage, script, adapter):
    many = tuple(Suggestion("😀" * 100, f"{n}".ljust(100, "x")) for n in range(30))
    script.reply = Reply(CARD, suggestions=(Suggestion("Too long", "x" * 101), *many))
    offered = await stage.suggestions("member", "pause ")
    assert offered == [("😀" * 49 + "…", each.text) for each in many[:25]]
    assert (type(script.events[0]), script.events[0].text, stage.seen) == (Typing, "pause ", [])


async def test_a_suggestions_label_holds_nothing_that_would_become_a_mention(stage, script, adapter):
    script.reply = Reply(CARD, suggestions=(Suggestion("pause a1 · @sam in #eng", "pause a1"), Suggestion("#a", "#a")))
    assert await stage.suggestions("member", "pause ") == [("pause a1 · ＠sam in ＃eng", "pause a1"), ("#a", "#a")]


async def test_slow_suggestions_are_answered_with_none(stage, impatient):
    async with running(stage, lambda _: asyncio.Event().wait()):
        assert await stage.suggestions("member", "pause") == []


async def test_the_longest_request_can_still_be_typed_freely(stage, script, adapter):
    script.reply = Reply(CARD)
    assert await stage.suggestions("member", "x" * 6000) == []
    await stage.command("member", "x" * 6000)
    assert [event.text for event in script.events] == ["x" * 6000] * 2
