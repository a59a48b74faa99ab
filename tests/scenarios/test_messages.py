"""Five jobs that need no model, in the words that people use for them."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from tests.bot import Bot, id_in
from tests.stages.discord import DiscordStage
from tests.stages.slack import SlackStage

BERLIN, NEW_YORK, LONDON = map(ZoneInfo, ("Europe/Berlin", "America/New_York", "Europe/London"))


async def go_to(bot, *wall, zone):
    await bot.advance(seconds=(datetime(*wall, tzinfo=zone) - bot.now).total_seconds())


async def next_time(bot, zone):
    return f"{(await bot.only()).next_slot.astimezone(zone):%a %d %b %H:%M}"


async def test_a_standup_keeps_its_hour_and_its_holidays(stage, bot, model):
    card = await stage.command(
        "member",
        "Every weekday at 9:25am Berlin time post 'Standup in 5' in #eng, "
        "except German public holidays and Dec 24 to Jan 2",
    )
    assert ("Europe/Berlin" in card.text, "Next" in card.text) == (True, True)
    following = {
        (2026, 3, 27): "Mon 30 Mar 09:25",  # the clocks go forward
        (2026, 4, 2): "Tue 07 Apr 09:25",  # Easter
        (2026, 10, 23): "Mon 26 Oct 09:25",  # and back
        (2026, 12, 23): "Mon 04 Jan 09:25",
    }
    for day, expected in following.items():
        await go_to(bot, *day, 9, 25, zone=BERLIN)
        assert await next_time(bot, BERLIN) == expected
    assert ([post.body for post in stage.posts("eng")], model.requests) == (["Standup in 5"] * 4, [])


async def test_a_fortnightly_event_has_a_heads_up_and_skipping_it_skips_both(stage, bot):
    bot.now = datetime(2027, 1, 4, tzinfo=UTC)
    text = f"{stage.tag('team')} doors open"
    request = f"Every other Friday 8pm ET starting Jan 15, tell #eng '{text}', with a heads-up an hour before"
    card = await stage.command("member", request)
    await go_to(bot, 2027, 1, 15, 19, zone=NEW_YORK)
    await bot.advance(hours=1)
    assert [(post.body, post.pinged) for post in stage.posts("eng")] == [
        (f"Heads-up, in 1 hour: {text}", {"team"}),
        (text, {"team"}),
    ]
    assert await next_time(bot, NEW_YORK) == "Fri 29 Jan 20:00"

    await stage.click("member", card, "Skip next")
    await go_to(bot, 2027, 1, 29, 19, zone=NEW_YORK)
    await bot.advance(hours=1)
    assert (len(stage.posts("eng")), await next_time(bot, NEW_YORK)) == (2, "Fri 12 Feb 20:00")

    await stage.command("member", f'edit {id_in(card)} "@everyone doors open"')
    await go_to(bot, 2027, 2, 12, 19, zone=NEW_YORK)
    assert (await stage.post("eng", "everyone doors open")).pinged == set()


async def test_expenses_are_due_on_the_last_working_day_and_a_miss_is_owned_up_to(stage, bot):
    await stage.command("admin", "holidays UK")
    request = "Last working day of the month at 4pm London, tell #eng that expenses are due, late limit two hours"
    await stage.command("member", request)
    assert await next_time(bot, LONDON) == "Fri 27 Feb 16:00"
    await go_to(bot, 2026, 2, 27, 17, 59, zone=LONDON)
    assert [post.body for post in stage.posts("eng")] == ["expenses are due"]

    await bot.restart(days=32)
    await go_to(bot, 2026, 7, 31, 18, 1, zone=LONDON)
    assert await next_time(bot, LONDON) == "Fri 28 Aug 16:00"  # the 31st is a bank holiday
    assert (len(stage.posts("eng")), (await bot.outcomes())[-1]) == (1, "missed")
    await stage.click("member", stage.posts("@member")[-1], "Run now")
    await bot.advance()
    assert len(stage.posts("eng")) == 2


async def test_a_reminder_is_asked_about_corrected_and_snoozed(stage, bot, model):
    question = await stage.dm("guest", "Remind me tomorrow at 7 to renew the cert")
    morning, _ = question.buttons
    await stage.click("guest", question, morning)
    assert await next_time(bot, NEW_YORK) == "Thu 12 Feb 07:00"
    await stage.dm("guest", "Actually make it 8:30am")
    assert await next_time(bot, NEW_YORK) == "Thu 12 Feb 08:30"

    await go_to(bot, 2026, 2, 12, 8, 30, zone=NEW_YORK)
    await stage.click("guest", await stage.post("@guest", "renew the cert"), "Snooze 20 min")
    assert await next_time(bot, NEW_YORK) == "Thu 12 Feb 08:50"
    await bot.advance(minutes=20)
    assert (await bot.outcomes(), model.requests) == (["succeeded"] * 2, [])


async def test_one_announcement_reaches_both_platforms_once_whatever_goes_wrong(monkeypatch):
    async with SlackStage() as slack, DiscordStage() as discord:
        for name, value in (discord.env | slack.env).items():
            monkeypatch.setenv(name, value)
        async with Bot(slack) as here, Bot(discord) as there:
            here.adapters["discord"] = there.adapter
            linked = slack.tag("support")  # Slack links a name to its own channel
            request = f"March 3 at noon Pacific, post this in Slack #eng and Discord {linked}: We have shipped"
            assert "#support on Discord" in (await slack.command("owner", request)).text
            here.now = there.now = (await here.only()).next_slot
            discord.fail_posts("500")
            slack.fail_posts("lost")
            for bot in (here, there):
                await bot.advance()
            assert (len(slack.posts("eng")), discord.posts("support")) == (1, [])
            for bot in (here, there):
                await bot.restart(seconds=20)
                await bot.advance()
            assert [post.body for post in slack.posts("eng") + discord.posts("support")] == ["We have shipped"] * 2
            (past,) = await here.runs()
            assert (past.run.outcome, len({one.link for one in past.deliveries})) == ("succeeded", 2)
            assert past.run.slot - datetime(2026, 3, 3, tzinfo=UTC) == timedelta(hours=20)
