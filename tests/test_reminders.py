"""Snooze, "Remind me about this", corrections, and each person's own way with times."""

from datetime import timedelta

import pytest

from tests.bot import START, id_in, on
from tests.stages.stage import SeenForm
from whenbot.store.pruning import prune

slack = on("slack")


async def arrived(stage, bot, when="in 1 hour"):
    await stage.command("guest", f"remind me {when} to stretch")
    await bot.advance(hours=1)
    return await stage.post("@guest")


async def fill(stage, answer, values):
    """On Discord an error comes on a card, whose button opens the form again."""
    form = answer if isinstance(answer, SeenForm) else await stage.click("guest", answer, "Choose a time")
    return await stage.submit("guest", form, values)


async def test_done_takes_the_buttons_away_and_keeps_the_words(stage, bot):
    post = await arrived(stage, bot)
    await bot.restart()
    await stage.click("guest", post, "Done")
    assert ("stretch" in post.text, post.buttons) == (True, {})


@pytest.mark.parametrize(("label", "minutes"), [("1 hour", 120), ("Tomorrow", 18 * 60 + 40)])
async def test_snoozing_moves_a_one_off(stage, bot, label, minutes):
    await stage.click("guest", await arrived(stage, bot), label)
    assert (await bot.only()).next_slot == START + timedelta(minutes=minutes)


async def test_snoozing_a_repeat_adds_one_reminder_and_leaves_its_times(stage, bot):
    post = await arrived(stage, bot, "every hour")
    buttons = dict(post.buttons)
    for _ in range(2):
        post.buttons = dict(buttons)  # a double click
        await stage.click("guest", post, "Snooze 20 min")
    assert [one.next_slot - bot.now for one in await bot.stored()] == [timedelta(minutes=20), timedelta(hours=1)]


@pytest.mark.parametrize("label", ["Snooze 20 min", "1 hour", "Other…"])
async def test_a_snooze_repeats_the_words_of_its_own_post_after_an_edit(stage, bot, label):
    post = await arrived(stage, bot, "every hour")
    await stage.command("guest", f'edit {(await bot.only()).id} "drink water"')
    answer = await stage.click("guest", post, label)
    if label == "Other…":
        await fill(stage, answer, {"Until": "45 minutes"})
    assert {one.text: one.rule.repeats for one in await bot.stored()} == {"stretch": False, "drink water": True}


@slack
async def test_done_keeps_the_words_of_its_own_post_after_an_edit(stage, bot):
    post = await arrived(stage, bot, "every hour")
    await stage.command("guest", f'edit {(await bot.only()).id} "drink water"')
    await stage.click("guest", post, "Done")
    assert ("stretch" in post.text, "water" in post.text) == (True, False)


@slack
async def test_a_post_whose_words_are_no_longer_kept_cannot_be_snoozed(stage, bot):
    post = await arrived(stage, bot, "every hour")
    await stage.command("guest", f'edit {(await bot.only()).id} "drink water"')
    await prune(bot.database, timedelta(days=1), bot.now + timedelta(days=2))
    assert "no longer have" in (await stage.click("guest", post, "Snooze 20 min")).text
    assert (await bot.only()).text == "drink water"


async def test_another_time_is_asked_for_until_it_can_be_read(stage, bot):
    form = await stage.click("guest", await arrived(stage, bot), "Other…")
    again = await fill(stage, form, {"Until": "whenever"})
    again = again if isinstance(again, SeenForm) else await stage.click("guest", again, "Choose a time")
    assert (again.values["Until"], "whenever" in again.notes["Until"]) == ("whenever", True)
    assert "Snoozed" in (await fill(stage, again, {"Until": "45 minutes"})).text
    assert (await bot.only()).next_slot == bot.now + timedelta(minutes=45)


async def test_any_message_can_become_a_private_reminder_with_its_link(stage, bot):
    form = await stage.shortcut("guest", "eng", f'Ship it "today" at 5pm, @everyone {"x" * 1_500}')
    await bot.restart()
    assert (await fill(stage, form, {"When": "In 20 minutes", "Note": "Reply to this"})).private
    await bot.advance(minutes=20)
    (post,) = stage.posts("@guest")
    assert post.body.startswith('Reply to this\nAbout “Ship it "today" at 5pm')
    assert (stage.ids["eng"] in post.body, post.pinged, "Done" in post.buttons) == (True, set(), True)


async def test_an_unclear_time_in_that_form_is_asked_about(stage, bot):
    question = await fill(stage, await stage.shortcut("guest", "eng", "Ship it"), {"Or another time": "tomorrow at 7"})
    await stage.click("guest", question, list(question.buttons)[1])
    assert ((await bot.only()).next_slot.hour, "Ship it" in (await bot.only()).text) == (0, True)


@pytest.mark.parametrize("way", ["mention", "dm", "command"])
async def test_a_correction_changes_only_the_speaker_s_latest_with_no_model(stage, bot, model, way):
    say = getattr(stage, way)
    for name, text in (("owner", "first"), ("owner", "second"), ("member", "third")):
        await say(name, f'remind me tomorrow at 7am "{text}"')
    assert "Changed" in (await say("owner", "actually make it 8:30am")).text
    assert {one.text: one.next_slot.minute for one in await bot.stored()} == {"first": 0, "second": 30, "third": 0}
    assert model.requests == []


@slack
@pytest.mark.parametrize(
    "since",
    ["remind me Friday at 7 to call", "remind me today at 1pm to call", "pause {} for 2 hours", "cancel {}", ""],
)
async def test_a_correction_is_not_taken_to_be_about_an_earlier_schedule(stage, bot, since):
    id = id_in(await stage.dm("member", "remind me tomorrow at 7am to stretch"))
    await (stage.dm("member", since.format(id)) if since else bot.advance(minutes=61))
    assert "Changed" not in (await stage.dm("member", "actually make it 8:30am")).text
    assert (await bot.only()).version == 1


async def test_a_correction_from_another_place_is_asked_about_in_private(stage, bot):
    await stage.command("member", "remind me tomorrow at 7am to see the doctor")
    question = await stage.mention("member", "actually make it 8:30am", channel="support")
    assert (question.private, (await bot.only()).version) == (True, 1)
    await stage.click("member", question, "Yes, change it")
    assert (await bot.only()).next_slot.minute == 30


async def test_a_snooze_stays_in_its_workspace_and_never_doubles_the_next_time(stage, bot):
    await stage.command("guest", "remind me every day at 9am to stretch")
    await bot.advance(hours=18, minutes=40)
    await stage.click("guest", await stage.post("@guest"), "Tomorrow")
    await bot.advance(days=1)
    (again,) = stage.posts("@guest")[-1:]
    await stage.click("guest", again, "1 hour")
    assert (await bot.outcomes(), [one.workspace for one in await bot.stored()]) == (
        ["succeeded"] * 2,
        [stage.workspace] * 2,
    )


@slack
async def test_a_person_s_clock_and_date_order_are_theirs_alone(stage, bot):
    for typed in ("clock 24", "dates day first"):
        await stage.command("member", typed)
    assert "3 April" in (await stage.command("member", "settings")).text
    request = "remind me on 3/4 at 7 to stretch"
    await stage.command("member", request)
    assert "Scheduled" not in (await stage.command("other", request)).text
    assert f"{(await bot.only()).next_slot:%d %b %H:%M}" == "03 Apr 11:00"


@on("terminal")
async def test_times_show_in_the_reader_s_zone_and_clock_where_no_platform_does_that(stage, bot):
    await stage.command("member", "clock 24")
    card = await stage.command("member", 'remind #eng every day at 9pm Berlin time "tick"')
    assert "Wed 11 Feb, 15:00 EST" in card.text
