from dataclasses import replace

import pytest

from tests.slack_adapter.bot import Bot
from tests.slack_adapter.samples import FORM, OPENER, changed, largest_form
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Shortcut
from whenbot.platforms.forms import Field

SAVED = Card("Saved")


async def test_a_quick_form_opens_directly_with_its_values(stage, form):
    assert (form.title, list(form.buttons), form.choices) == (FORM.title, ["More"], {"Kind": ["Message", "Prompt"]})
    assert form.values == {"Text": "Standup", "When": "", "Kind": "Message", "Channels": "<#C0ENG>", "People": ""}
    assert (form.notes["When"], stage.server.called("views.update"), stage.seen) == ("English or cron", [], [])


async def test_what_was_entered_comes_back_exactly_after_a_restart(stage):
    async with Bot(stage) as first:
        first.answers(OPENER, form=FORM)
        form = await stage.command("member", "", channel="uninvited")
    text, people = " a &amp; <b> 🎉\n*c* ", f"{stage.tag('other')} {stage.tag('guest')}"
    async with Bot(stage) as second:
        seen = await stage.submit("member", form, {"Text": text, "Kind": "Prompt", "Channels": "", "People": people})
    (event,) = second.events
    assert event.values == {"text": text, "when": "", "kind": "p", "channels": "", "people": people}
    assert (event.form, event.button, event.channel) == (FORM.id, "", stage.ids["uninvited"])
    assert (seen.text, seen.where, seen.only_for, form.native.is_open) == ("Done", "uninvited", "member", False)


@pytest.mark.parametrize("act", ["mention", "dm"])
async def test_without_a_trigger_the_cards_button_opens_the_form_and_the_answer_lands_by_the_card(stage, bot, act):
    bot.answers(OPENER, form=FORM)
    card = await getattr(stage, act)("member", "edit a1")
    form = await stage.click("member", card, "Edit")
    bot.answers(SAVED)
    seen = await stage.submit("member", form)
    assert (seen.text, seen.where, seen.thread, seen.private) == ("Saved", card.where, card.thread, True)
    assert (card.text, bot.events[-1].thread) == (OPENER.title, card.thread)


async def test_any_command_opens_a_form_while_its_trigger_lasts_and_otherwise_shows_the_card(stage, bot):
    bot.answers(OPENER, form=FORM)
    assert (await stage.command("member", "edit a1")).title == FORM.title
    stage.views.trigger_life = 0
    assert (await stage.command("member", "edit a1")).text == OPENER.title


@pytest.mark.parametrize(("channel", "where"), [("eng", "eng"), ("uninvited", "@member")])
async def test_a_form_that_outlives_its_reply_url_is_still_answered_privately(stage, bot, channel, where):
    bot.answers(OPENER, form=FORM)
    form = await stage.command("member", "", channel)
    bot.answers(SAVED)
    stage.server.spoil("respond", "404")
    seen = await stage.submit("member", form)
    assert (seen.text, seen.where, seen.private) == ("Saved", where, True)


async def test_errors_alone_are_slacks_own(stage, bot, form):
    bot.answers(OPENER, form=changed(FORM, when={"value": "blue", "error": "“blue” is no time."}))
    shown = form.native.hash
    again = await stage.submit("member", form, {"When": "blue"})
    assert (again.values["When"], again.notes["When"]) == ("blue", "English or cron\n“blue” is no time.")
    assert again.native.hash == shown


async def test_a_reply_that_changes_values_really_shows_them_with_its_errors(stage, bot, form):
    bot.answers(OPENER, form=changed(FORM, when={"value": "9am", "error": "Did you mean this?"}))
    again = await stage.submit("member", form, {"When": "9", "Text": "x", "Kind": "Prompt", "People": "<@U0OTHER>"})
    assert again.values == form.values | {"When": "9am"}
    assert "Did you mean this?" in again.notes["When"]


async def test_an_error_goes_away_once_it_is_mended(stage, bot, form):
    bot.answers(OPENER, form=changed(FORM, when={"value": "9am", "error": "Did you mean this?"}))
    form = await stage.submit("member", form)
    bot.answers(OPENER, form=changed(FORM, when={"value": "9am"}, text={"error": "Too dull."}))
    form = await stage.submit("member", form)
    assert (form.notes["When"], "Too dull." in form.notes["Text"]) == ("English or cron", True)


async def test_a_forms_button_sends_the_present_values_and_adds_fields(stage, bot, form):
    longer = replace(FORM, fields=(*FORM.fields, Field("zone", "Zone", value="UTC")), buttons=())
    bot.answers(OPENER, form=changed(longer, text={"value": ""}, when={"value": "9am"}))
    more = await stage.submit("member", form, {"Text": "", "When": "9am"}, button="More")
    assert (bot.events[-1].button, bot.events[-1].values["text"], bot.events[-1].values["when"]) == ("more", "", "9am")
    assert (more.values, more.buttons) == (form.values | {"Text": "", "When": "9am", "Zone": "UTC"}, {})


async def test_a_card_in_answer_to_a_forms_button_ends_the_form(stage, bot, form):
    bot.answers(Card("That schedule is gone"))
    seen = await stage.submit("member", form, button="More")
    assert (seen.text, seen.only_for, form.native.inputs) == ("That schedule is gone", "member", [])


async def test_a_submission_has_one_id_however_often_it_is_delivered_and_the_next_has_another(stage, bot, form):
    bot.answers(OPENER, form=changed(FORM, when={"error": "When?"}))
    await stage.submit("member", form)
    await stage.redeliver()
    await stage.submit("member", form)
    first, again, second = (event.id for event in bot.events[1:])
    assert first == again != second


async def test_what_a_picker_cannot_hold_is_kept_as_text(stage, bot):
    people = f"{stage.tag('other')} {stage.tag('team')}"
    bot.answers(OPENER, form=changed(FORM, people={"value": people}, kind={"value": "no longer offered"}))
    await stage.submit("member", await stage.command("member", ""))
    assert (bot.events[-1].values["people"], bot.events[-1].values["kind"]) == (people, "")


@pytest.mark.parametrize("letter", ["&", "é"])
@pytest.mark.parametrize("native", [False, True])
async def test_the_largest_form_opens_and_shows_an_error_at_every_field(stage, bot, letter, native):
    largest = largest_form(letter)
    bot.answers(OPENER, form=largest)
    form = await stage.command("member", "")
    wrong = largest_form(letter, error="no " * 5000)
    bot.answers(OPENER, form=wrong if native else replace(wrong, id="other"))
    again = await stage.submit("member", form)
    assert bot.events[-1].values == {field.key: field.value for field in largest.fields}
    assert (again.values, ["no no" in note for note in again.notes.values()]) == (form.values, [True] * 40)


async def test_labels_of_emoji_are_shortened_to_fit_but_values_never(stage, bot):
    largest = largest_form("🎉")
    bot.answers(OPENER, form=replace(largest, fields=largest.fields[:5]))
    form = await stage.command("member", "")
    assert (form.title, next(iter(form.values.values()))) == ("🎉" * 11 + "…", "🎉" * 3000)


async def test_a_form_that_slack_refuses_leaves_its_card(stage, bot):
    bot.answers(OPENER, form=largest_form("🎉"))
    assert (await stage.command("member", "")).text == OPENER.title


@pytest.mark.parametrize("in_thread", [False, True])
async def test_the_shortcut_brings_the_messages_text_and_link_and_opens_a_form(stage, bot, in_thread):
    thread = stage.say("other", "eng", "a question") if in_thread else ""
    text = f"{stage.tag('other')} a & b https://a.example/"
    bot.answers(OPENER, form=FORM)
    form = await stage.shortcut("member", "eng", text, thread)
    (event,) = bot.events
    ts = stage.slack.channel("eng").messages[-1]["ts"].replace(".", "")
    assert (type(event), event.text, event.person) == (Shortcut, text, stage.ids["member"])
    assert event.link.partition("?")[0] == f"https://stage.slack.com/archives/C0ENG/p{ts}"
    bot.answers(SAVED)
    seen = await stage.submit("member", form)
    assert (seen.where, seen.thread, seen.only_for) == ("eng", thread, "member")
