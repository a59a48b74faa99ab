"""Slack's App Home, the same from a list, and what Discord offers while a command is typed."""

import pytest

from tests.bot import id_in, on

slack, discord = on("slack"), on("discord")


async def troubled(stage, bot):
    id = id_in(await stage.command("member", 'remind #support every hour "doomed"'))
    stage.delete_channel("support")
    await bot.advance(hours=1)
    return id


@slack
async def test_an_empty_home_shows_how_to_begin_and_an_outsider_s_shows_nothing(stage, bot):
    assert "New schedule" in (await stage.home("guest")).buttons
    assert not (await stage.home("outsider")).buttons


@slack
async def test_the_home_has_one_s_own_week_and_what_needs_attention_and_its_buttons_work(stage, bot):
    id = await troubled(stage, bot)
    await stage.command("member", 'remind me every weekday at 9am "plan"')
    await stage.command("member", 'remind me in 8 days "far off"')
    await stage.command("other", 'remind me in 1 hour "mine alone"')
    home = await stage.home("member")
    attention, week, mine = home.text.replace("My schedules", "The next seven days").split("The next seven days")
    assert (id in attention, week.count("plan"), "far off" in week, "far off" in mine) == (True, 5, False, True)
    assert "mine alone" not in home.text + (await stage.home("admin")).text
    assert "Resume 2" in (await stage.click("member", home, "Pause")).buttons


@slack
async def test_an_owner_s_home_has_routines_and_fits_with_the_longest_of_everything(stage, bot):
    await stage.command("owner", "routine every hour in #eng: keep an eye on #support")
    for n in range(20):
        await stage.command("owner", f'remind #eng and #support every day at 9am (name "{n:W>60}") "{n:W>4000}"')
    home = await stage.home("owner")
    assert ("Routines" in home.text, "And 13 more" in home.text) == (True, True)
    assert "Routines" not in (await stage.home("admin")).text


@discord
async def test_a_list_leads_to_the_same(stage, bot):
    id = await troubled(stage, bot)
    await stage.command("member", 'remind me every 5 minutes "blink"')
    listed = await stage.command("member", "list")
    assert id in (await stage.click("member", listed, "Needs attention")).text
    assert (await stage.click("member", listed, "Next 7 days")).text.count("blink") == 1
    assert {"Routines", "Tasks"} <= (await stage.command("owner", "list")).buttons.keys() - listed.buttons.keys()


@discord
async def test_only_schedules_that_one_may_read_are_offered(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every hour "100% standup"'))
    await stage.command("member", 'remind #secret every hour "100% secret standup"')
    assert [text for _, text in await stage.suggestions("admin", "pause 0% st")] == [f"pause {id}"]
    assert [len(await stage.suggestions(name, "show ")) for name in ("member", "admin", "other")] == [2, 1, 0]


@discord
async def test_zones_are_offered_and_agents_only_to_those_who_may_use_them(stage, bot):
    await bot.configure("[agents.analyst]")
    assert (await stage.suggestions("guest", "timezone berl"))[0][1] == "timezone Europe/Berlin"
    typed = "prompt daily at 9am (agent an"
    assert [text for _, text in await stage.suggestions("owner", typed)] == [f"{typed}alyst"]
    assert "analyst" not in str(await stage.suggestions("member", typed))


@discord
@pytest.mark.parametrize(
    ("typed", "reading"),
    [
        ("remind me tomorrow at 9am", "Thu 12 Feb, 9am (America/New_York)"),
        ('remind #eng every weekday at 9:25am Berlin time "Stand', "every weekday"),
        ("remind me tomorrow at 7", "I will ask"),
    ],
)
async def test_the_time_is_read_as_it_is_typed_and_choosing_it_changes_no_word(stage, bot, typed, reading):
    ((label, text),) = await stage.suggestions("member", typed)
    assert (reading in label, text, await bot.stored()) == (True, typed, [])
    assert await stage.suggestions("member", typed + " and more" * 20) == []
