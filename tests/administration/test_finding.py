"""Lists by a filter, search, and asking why something did not go out."""

import pytest

from tests.bot import id_in, on
from tests.rows import Rows
from tests.stages.discord.gateway import GUILDS
from whenbot.chat import audits, bulk, erasure, finding, policies, transfers
from whenbot.schedules.administration import Administration
from whenbot.store import schedules
from whenbot.store.finding import Filter
from whenbot.store.records import Place

PATTERNS = (finding.LIST, finding.WHY, bulk.WORDS, *transfers.WORDS, policies.WORDS, audits.WORDS, erasure.WORDS)


async def test_a_list_is_narrowed_by_place_person_kind_and_status(stage, bot):
    standup = id_in(await stage.command("member", 'remind #eng every hour "standup"'))
    triage = id_in(await stage.command("other", 'remind #support every hour "triage"'))
    digest = id_in(await stage.command("owner", "prompt every day at 9am in #eng: write a digest"))
    lunch = id_in(await stage.command("admin", 'remind #support every day at noon "lunch"'))
    await stage.command("other", f"pause {triage}")
    expected = {
        "list #eng": {standup, digest},
        f"What posts in {stage.tag('support')}?": {triage, lunch},
        "what's scheduled here": {standup, digest},
        f"list {stage.tag('member')}": {standup},
        "list @other": {triage},
        "list prompts": {digest},
        "what is paused?": {triage},
        "list mine": {lunch},
        "list active messages in #support": {lunch},
        f"list {stage.tag('member')}'s prompts": set(),
    }
    for typed, ids in expected.items():
        text = (await stage.command("admin", typed)).text
        assert {id for id in (standup, triage, digest, lunch) if id in text} == ids, typed
    assert digest not in (await stage.command("member", "list #eng")).text
    assert "Only an admin" in (await stage.command("member", f"list {stage.tag('other')}")).text


@on("slack")
async def test_a_search_takes_its_words_as_text_and_looks_in_names_and_descriptions(stage, bot):
    rows = Rows(bot)
    sale = await rows.schedule("message", text="100% off in ZÜRICH", name="spring_sale")
    other = await rows.schedule("message", text="1000 springs", extras_json='{"description":"For \\"payroll\\""}')
    expected = {"100%": [sale], "G_S": [sale], "zürich OFF": [sale], "spring": [sale, other], "payroll": [other]}
    for words, found in (expected | {"description": [], "1_0": [], "'; --": []}).items():
        text = (await stage.command("admin", f"search {words}")).text
        assert [one for one in (sale, other) if one.id in text] == found, words


async def test_neither_results_nor_counts_give_away_a_private_schedule(stage, bot):
    questions = ("search merger", f"list {stage.tag('secret')}", "list #secret", "why didn't the merger go out?")
    questions += (f"pause all in {stage.tag('secret')}",)
    before = [(await stage.command("admin", typed)).text for typed in questions]
    id = id_in(await stage.command("member", 'remind #secret every hour "the merger"'))
    await stage.command("other", "remind me every hour to read about the merger")
    assert [(await stage.command("admin", typed)).text for typed in questions] == before
    assert before[2] == (await stage.command("admin", "list #absent")).text.replace("absent", "secret")
    listed = (await stage.command("admin", f"list {stage.tag('member')}")).text
    assert (id in listed, "merger" in listed) == (True, False)
    assert (await stage.mention("member", "search merger")).private


@on("slack")
async def test_the_database_counts_just_what_the_rights_would_show(stage, bot):
    rows, ids = Rows(bot), stage.ids
    base = await rows.schedule("message", "other")
    places = [Place(platform="slack", id=ids[name]) for name in ("eng", "secret")]
    places += [Place(platform="slack", id=ids[name], is_person=True) for name in ("admin", "owner", "member")]
    places += [Place(platform="discord", id="4567"), Place(platform="slack", id=ids["team"], is_group=True)]
    await bot.database.write(schedules.add, [base.but(targets=(a,), sources=(b,)) for a in places for b in places])
    for name in ("admin", "owner"):
        actor = await rows.actor(name)
        readable = {view.schedule.id for view in await rows.views.of(actor, await bot.stored()) if view.readable}
        assert set(await Administration(bot.operations).finder.ids(actor, Filter(words=("watch",)))) == readable


async def test_pages_turn_after_a_restart_even_from_a_private_answer(stage, bot):
    one = await Rows(bot).schedule("message", "member")
    await bot.database.write(schedules.add, [one] * 8)
    first = await stage.mention("admin", "list #eng")
    assert "9 schedules, page 1 of 2" in first.text
    await bot.restart()
    second = await stage.click("admin", first, "Next")
    assert (second.text.count("keep watch"), list(second.buttons)) == (2, ["Previous"])


@on("slack")
async def test_why_asks_which_of_several_and_leaves_the_unknown_to_the_agent(stage, bot, model):
    ids = [id_in(await stage.command("owner", f'remind #{to} every hour "Report due"')) for to in ("eng", "support")]
    await bot.advance(hours=1)
    which = await stage.dm("owner", "why did the report not run yesterday?")
    assert "succeeded" in (await stage.click("owner", which, ids[1])).text
    for typed in ("why didn't the build run?", "search the wiki", "give me today's schedules"):
        model.requests.clear()
        await bot.hear(stage.dm("owner", typed, answered=False))
        assert typed in model.told("user")


@pytest.mark.parametrize(
    "typed",
    [
        "block out Friday afternoon",
        "block <@U1> from the calendar tomorrow at 9am",
        "protect #eng from spam every Monday",
        "remind me to block <@U1>",
        "log my hours every Friday at 5pm",
        "grant applications are due Friday",
        "transfer the rent to <@U1> on the 1st",
        "erase the whiteboard at 5pm",
        "audit the logs every night",
        "holidays start on the 24th, remind #eng at 9am",
        "admin meeting tomorrow at 3pm",
        "show me the messages in #eng",
        *("list", "list 2", "list all", "list all 2", "pause k7m2pq", "pause it", "pause the standup until Monday"),
    ],
)
def test_ordinary_words_are_not_taken_for_administration(typed):
    assert not any(pattern.fullmatch(typed) for pattern in PATTERNS)


@on("slack")
async def test_why_goes_by_a_schedule_s_text_only_when_it_is_about_sending(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every hour "check the build"'))
    for typed in ("why didn't the build work?", "why did the build fail?", "what happened to the build?"):
        assert "can't tell which schedule" in (await stage.command("member", typed)).text
    for typed in ("why didn't the build go out?", "why didn't the build reminder work?", f"why didn't {id} work?"):
        text = (await stage.command("member", typed)).text
        assert (id in text, "check the build" in text, "no runs" in text) == (True, True, True)


@on("slack")
async def test_a_command_without_what_it_needs_shows_its_usage(stage, bot):
    usages = {"grant": "grant @person", "block": "block @person", "transfer": "transfer ID to", "erase": "erase me"}
    usages |= {"quota": "quota members 50", "Log": "log off", "search": "search payroll", "export json": "export csv"}
    for typed, usage in usages.items():
        assert usage in (await stage.dm("owner", typed)).text


@pytest.mark.parametrize("stage", ["discord"], indirect=True)
async def test_a_search_of_many_channels_asks_discord_only_about_the_searcher(stage, bot):
    rows, planted = Rows(bot), []
    for name in (f"room{n}" for n in range(6)):
        id = stage.ids[name] = stage.world.add_channel(name)
        stage.gateway.dispatch("CHANNEL_CREATE", stage.world.channels[id], GUILDS)
        planted.append((await rows.schedule("message", "member", name, text="standup notes")).id)

    async def found():
        stage.rest.requests.clear()
        text = (await stage.command("owner", "search standup")).text
        fetched = [route for method, route, _ in stage.rest.requests if method == "GET"]
        assert set(fetched) == {"/guilds/{guild_id}/members/{user_id}"}
        assert len(fetched) <= 3
        return {id for id in planted if id in text}

    assert await found() == set(planted)
    await stage.remove("owner", "room0")
    assert await found() == set(planted[1:])
    assert len(await stage.suggestions("owner", "show standup")) == len(planted) - 1
