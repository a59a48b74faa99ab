"""Forms while Whenbot or Slack takes its time."""

import asyncio
from dataclasses import replace

from tests.slack_adapter.samples import FORM, OPENER, changed, largest_form
from tests.stages.slack.text import shown
from whenbot.platforms.cards import Card
from whenbot.platforms.forms import Field
from whenbot_slack import modals

WRONG = changed(FORM, text={"value": "A long text"}, when={"error": "When?"})


async def waits(stage):
    """The modal, once it says so."""
    (modal,) = await stage.until(lambda: [one for one in stage.views.modals if "One moment" in shown(one.view)])
    return modal


async def late(stage, bot, act):
    answer = asyncio.ensure_future(act)
    await waits(stage)
    stage.views.trigger_life = 0
    bot.may_answer.set()
    return await answer


async def test_a_slow_form_takes_the_place_of_a_placeholder(stage, bot, slow):
    slow()
    bot.answers(OPENER, form=FORM)
    form = await late(stage, bot, stage.command("member", ""))
    assert (form.values["Text"], len(stage.views.modals), stage.seen) == ("Standup", 1, [])


async def test_a_slow_refusal_shows_in_the_placeholder_where_its_buttons_work(stage, bot, slow):
    slow()
    bot.answers(OPENER)
    card = await late(stage, bot, stage.shortcut("member", "eng", "hello"))
    assert (card.text, stage.seen) == (OPENER.title, [])
    bot.answers(replace(OPENER, title="Paused"))
    assert await stage.click("member", card, "Pause") is card
    click = bot.events[-1]
    assert (card.text, click.action, click.channel, click.in_public) == ("Paused", "pause:a1", stage.ids["eng"], False)
    bot.answers(OPENER, form=FORM)
    assert (await stage.click("member", card, "Edit")).title == FORM.title


async def test_a_slow_submission_is_acknowledged_and_its_errors_come_with_all_that_was_typed(stage, bot, form, slow):
    slow()
    bot.answers(OPENER, form=WRONG)
    again = await late(stage, bot, stage.submit("member", form, {"Text": "A long text"}))
    assert (again.values, "When?" in again.notes["When"]) == (form.values | {"Text": "A long text"}, True)


async def test_a_form_that_awaits_its_answer_shows_what_was_typed_and_cannot_be_sent_twice(stage, bot, slow):
    bot.answers(OPENER, form=largest_form("é"))
    form = await stage.command("member", "")
    slow()
    await stage.submit("member", form, answered=False)
    view = (await waits(stage)).view
    assert (shown(view).count("é" * 3000), "submit" in view) == (8, False)


async def test_a_slow_success_shows_in_the_modal_and_where_the_form_was_opened(stage, bot, form, slow):
    slow()
    bot.answers(Card("Saved"))
    seen = await late(stage, bot, stage.submit("member", form))
    assert (stage.seen, seen.text, seen.only_for, shown(form.native.view)) == ([seen], "Saved", "member", "Saved")


async def test_an_answer_that_overtakes_the_acknowledgement_is_sent_again(stage, bot, form, slow):
    slow()
    bot.answers(OPENER, form=WRONG)
    stage.server.spoil("views.update", "not_found")
    stage.server.spoil("views.update", "429:0.01")
    assert "When?" in (await late(stage, bot, stage.submit("member", form))).notes["When"]


async def test_what_was_typed_is_handed_back_if_the_modal_was_closed_meanwhile(stage, bot, form, slow, monkeypatch):
    monkeypatch.setattr(modals, "ACK_WAITS", ())
    slow()
    bot.answers(OPENER, form=WRONG)
    await stage.submit("member", form, {"Text": "A long text"}, answered=False)
    form.native.is_open = False
    bot.may_answer.set()
    (seen,) = await stage.until(lambda: stage.seen)
    assert (seen.text, seen.only_for) == (f"{OPENER.title}\nWhen: When?\nText:\nA long text", "member")


async def test_what_is_typed_while_more_is_on_its_way_stays(stage, bot, form, slow):
    slow()
    bot.answers(OPENER, form=replace(FORM, fields=(*FORM.fields, Field("zone", "Zone"))))
    more = asyncio.ensure_future(stage.submit("member", form, button="More"))
    await stage.until(lambda: len(bot.events) == 2)
    stage.fill(form, {"When": "typed meanwhile"})
    bot.may_answer.set()
    assert (await more).values == form.values | {"When": "typed meanwhile", "Zone": ""}


async def test_a_card_whose_rich_text_a_modal_refuses_still_ends_the_wait(stage, bot, slow):
    slow()
    stage.server.spoil("views.update", "invalid_arguments")
    await stage.command("member", "", answered=False)
    (modal,) = await stage.until(lambda: stage.views.modals)
    bot.may_answer.set()
    await stage.until(lambda: modal.view["callback_id"] == "whenbot_card")
    assert ([block["text"]["text"] for block in modal.view["blocks"]], stage.seen) == (["Done"], [])
