"""The rights table, for every role, operation, kind and platform; and the rules against self-scheduling."""

from dataclasses import replace
from itertools import product

import pytest

from tests.bot import Bot, id_in, on
from whenbot.config.errors import NotAllowed
from whenbot.schedules.actors import Agency, identify
from whenbot.schedules.drafts import OnlyADraft
from whenbot.schedules.proposals import Proposal, Revision
from whenbot.schedules.rights import Act
from whenbot.store import flows, schedules
from whenbot.store.states import Kind, Status
from whenbot.timing import Change, Viewpoint, read_phrase

ROLES = ("robot", "outsider", "guest", "member", "admin", "owner")
CHANGES = (Act.EDIT, Act.RUN, Act.PREVIEW, Act.RESUME, Act.UNDO, Act.SKIP, Act.PAUSE, Act.CANCEL)
STOPPED = {Act.RESUME: Status.PAUSED, Act.UNDO: Status.CANCELLED}
PEOPLE, TRUSTED, ADMINS, OWNERS = set(ROLES[2:]), set(ROLES[3:]), set(ROLES[4:]), set(ROLES[5:])


async def actor(bot, name, agency=Agency.PERSON):
    known = await identify(bot.adapter, bot.database, bot.settings, bot.stage.workspace, bot.stage.ids[name])
    return replace(known, channel=bot.stage.ids["eng"], agency=agency)


async def create(bot, who, kind, target, text="hello"):
    if kind is Kind.FLOW:
        await bot.database.write(flows.save, text, f"name: {text}\nsteps: [{{id: a, tool: search_memory}}]", bot.now)
    rule = read_phrase("every hour", Viewpoint(bot.now, None))
    return await bot.operations.create(who, Proposal(kind, rule, text, [target], bot.now, confirmed=True), bot.now)


async def perform(bot, who, act, schedule):
    if act is Act.EDIT:
        return await bot.operations.edit(who, schedule.id, Revision(bot.now, Change(None, None, "Hello")), bot.now)
    return await bot.operations.apply(who, act, schedule.id, bot.now)


async def is_allowed(bot, attempt):
    before = await bot.stored(), await bot.outcomes()
    try:
        await attempt
    except NotAllowed:
        assert (await bot.stored(), await bot.outcomes()) == before
        return False
    assert (await bot.stored(), await bot.outcomes()) != before
    return True


async def test_who_may_create_what(stage, bot):
    targets = {"themselves": "me", "a channel": stage.tag("support"), "another": stage.tag("other")}
    allowed = {}
    for kind in Kind:
        for to, target in targets.items():
            allowed[kind, to] = {
                name for name in ROLES if await is_allowed(bot, create(bot, await actor(bot, name), kind, target))
            }
    assert allowed == {
        (Kind.MESSAGE, "themselves"): PEOPLE,
        (Kind.MESSAGE, "a channel"): TRUSTED,
        (Kind.MESSAGE, "another"): TRUSTED,
        **{(kind, to): OWNERS for to in targets for kind in Kind if kind is not Kind.MESSAGE},
    }


@pytest.mark.parametrize(
    ("kind", "whose"),
    [
        *product((Kind.MESSAGE, Kind.PROMPT), ("their own", "another's", "another's, unreadable")),
        (Kind.ROUTINE, "another's"),
        (Kind.FLOW, "their own"),
    ],
)
async def test_who_may_change_what(stage, model, monkeypatch, kind, whose):
    monkeypatch.setenv("WHENBOT_OWNERS", ",".join(f"{stage.platform}:{stage.ids[n]}" for n in ("owner", "other")))
    allowed = {act: set() for act in CHANGES}
    async with Bot(stage) as bot:
        template = await create(bot, await actor(bot, "other"), kind, "#eng" if whose == "another's" else "me")
        for name in ROLES:
            who = await actor(bot, name)
            if whose == "their own":
                # Planted, since not everyone could have made it: they may have been demoted since.
                template = template.but(author=who.id, targets=(template.targets[0].model_copy(update={"id": who.id}),))
            for act in CHANGES:
                state = {"status": STOPPED[act], "next_slot": None} if act in STOPPED else {}
                (schedule,) = await bot.database.write(schedules.add, [template.but(**state)])
                if await is_allowed(bot, perform(bot, who, act, schedule)):
                    allowed[act].add(name)
    stoppers = PEOPLE if whose == "their own" else ADMINS
    changers = set() if "unreadable" in whose else stoppers if kind is Kind.MESSAGE else OWNERS
    assert allowed == {act: stoppers if act in (Act.SKIP, Act.PAUSE, Act.CANCEL) else changers for act in CHANGES}


@pytest.mark.parametrize("kind", Kind)
async def test_a_scheduled_run_can_do_nothing_to_any_schedule(stage, bot, kind):
    schedule = await create(bot, await actor(bot, "owner"), kind, "me")
    run = await actor(bot, "owner", Agency.UNATTENDED)
    assert not await is_allowed(bot, create(bot, run, kind, "me"))
    assert not any([await is_allowed(bot, perform(bot, run, act, schedule)) for act in CHANGES])


async def test_a_model_in_conversation_saves_only_a_quiet_message_nearby_without_a_click(stage, bot):
    model = await actor(bot, "owner", Agency.CONVERSATION)
    prompt = await create(bot, await actor(bot, "owner"), Kind.PROMPT, "here")
    for target in ("me", "here"):
        assert await is_allowed(bot, create(bot, model, Kind.MESSAGE, target))
    before = await bot.stored()
    for attempt in (
        create(bot, model, Kind.PROMPT, "me"),
        create(bot, model, Kind.MESSAGE, "#support"),
        create(bot, model, Kind.MESSAGE, stage.tag("member")),
        create(bot, model, Kind.MESSAGE, "here", f"hello {stage.tag('member')}"),
        *(perform(bot, model, act, prompt) for act in CHANGES),
    ):
        with pytest.raises(OnlyADraft):
            await attempt
    assert (await bot.stored(), await bot.outcomes()) == (before, [])
    assert not await is_allowed(bot, create(bot, await actor(bot, "admin", Agency.CONVERSATION), Kind.PROMPT, "me"))


async def test_nothing_that_a_bot_writes_is_a_request(stage, bot):
    for name in ("robot", "whenbot"):
        await stage.mention(name, 'remind #eng in 1 hour "hello"', answered=False)
    await stage.mention("member", "help")
    assert (len(stage.seen), await bot.stored()) == (1, [])


async def test_a_refused_member_is_told_who_can_help(stage, bot):
    reply = await stage.command("admin", "prompt every hour: say hello")
    assert "Only an owner" in reply.text
    assert "Ask @owner" in reply.text or f"Ask {stage.tag('owner')}" in reply.text
    assert not reply.pinged


async def test_with_no_owner_the_refusal_shows_the_setting(stage, model, monkeypatch):
    monkeypatch.delenv("WHENBOT_OWNERS")
    async with Bot(stage):
        reply = await stage.command("admin", "prompt every hour: say hello")
    assert f"WHENBOT_OWNERS={stage.platform}:{stage.ids['admin']}" in reply.text


@on("slack")
async def test_the_general_channel_is_for_admins_and_owners(stage, bot):
    attempts = {name: create(bot, await actor(bot, name), Kind.MESSAGE, "#general") for name in TRUSTED}
    assert {name for name, attempt in attempts.items() if await is_allowed(bot, attempt)} == ADMINS


async def test_a_private_channel_looks_the_same_as_none_from_outside(stage, bot):
    hidden, absent = [await stage.command("other", f'remind #{name} in 1 hour "hi"') for name in ("secret", "absent")]
    assert hidden.text == absent.text.replace("absent", "secret")


async def test_an_admin_sees_only_that_a_private_schedule_exists(stage, bot):
    id = id_in(await stage.command("member", 'remind #secret every hour "the merger"'))
    await bot.advance(hours=1)
    for typed in ("list", f"show {id}", "history", f"history {id}", f"pause {id}"):
        reply = await stage.command("admin", typed)
        assert not any(secret in reply.text for secret in ("merger", "secret", stage.ids["secret"], "hour"))
        assert (id in reply.text) == ("history" not in typed)
    assert "merger" not in (await stage.command("other", f"show {id}")).text
    assert id not in (await stage.command("other", "list")).text


async def test_a_public_answer_holds_only_what_its_channel_may_see(stage, bot):
    await stage.command("member", 'remind #eng every hour "standup"')
    assert not (await stage.mention("member", "list")).private
    id = id_in(await stage.command("member", "remind me in 1 hour to see the doctor"))
    await bot.advance(minutes=59)
    for typed in ("list", f"show {id}", f"history {id}", f"edit {id} in 2 hours", f"pause {id}"):
        assert (await stage.mention("member", typed)).private


async def test_a_public_card_does_not_show_a_later_private_edit(stage, bot):
    card = await stage.mention("member", "remind me in 1 hour to stretch")
    await stage.command("member", f'edit {id_in(card)} "see the doctor"')
    assert (await stage.click("member", card, "Pause")).private
    assert "doctor" not in card.text


async def test_a_click_by_someone_else_is_refused_and_leaves_the_card(stage, bot):
    card = await stage.mention("member", 'remind here every hour "tick"')
    assert (await stage.click("other", card, "Cancel")).private
    assert (card.updates, (await bot.only()).status) == (0, "active")


async def test_another_workspace_s_schedule_does_not_exist(stage, bot):
    mine = await create(bot, await actor(bot, "member"), Kind.MESSAGE, "#eng")
    await bot.database.write(schedules.set_columns, [mine.id], workspace="777")
    for typed in (f"show {mine.id}", f"cancel {mine.id}"):
        assert "can't find" in (await stage.command("admin", typed)).text
    assert mine.id not in (await stage.command("owner", "list")).text


async def test_a_schedule_pauses_when_its_author_loses_the_channel(stage, bot):
    id = id_in(await stage.command("member", 'remind #secret every hour "tick"'))
    bot.changed.clear()
    await stage.remove("member", "secret")
    await bot.changed.wait()
    await bot.advance(minutes=1)
    assert f"I paused {id}" in (await stage.post("@member")).text
    for typed in (f"resume {id}", f"run {id}"):
        await stage.command("member", typed)
    await bot.advance(hours=1)
    assert ((await bot.only()).status, stage.posts("secret")) == ("paused", [])


async def test_a_schedule_pauses_when_its_author_has_left(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng in 7 hours "tick"'))
    await stage.remove("member")
    await bot.advance(hours=6, minutes=1)
    assert "no longer in the workspace" in (await bot.only()).reason
    assert "tick" not in (await stage.post("@owner", id)).text
    assert "no longer" not in (await stage.command("admin", f'edit {id} "tock"')).text


async def test_a_timed_pause_does_not_end_once_its_author_has_left(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every day at 9am "tick"'))
    await stage.command("member", f"pause {id} until Friday")
    await stage.remove("member")
    await bot.advance(hours=7)
    await bot.advance(days=1, hours=12)
    assert stage.posts("eng") == []
    assert "no longer in the workspace" in (await bot.only()).reason


@on("slack")
async def test_a_timed_pause_does_not_end_once_its_author_has_lost_the_channel(stage, bot):
    id = id_in(await stage.command("member", 'remind #secret every hour "tick"'))
    await stage.command("member", f"pause {id} for 2 hours")
    await bot.hear(stage.remove("member", "secret"))
    await bot.advance(hours=2)
    assert (stage.posts("secret"), (await bot.only()).status) == ([], "paused")


@on("slack")
async def test_no_answer_from_the_platform_is_no_loss_of_rights(stage, bot):
    await stage.command("member", 'remind #eng in 7 hours "tick"')
    stage.server.spoil("users.info", "503", times=5)
    await bot.advance(hours=7)
    assert len(stage.posts("eng")) == 1


async def test_a_prompt_pauses_when_its_author_is_no_longer_an_owner(stage, bot, model, monkeypatch):
    await stage.command("owner", "prompt every hour: say hello")
    monkeypatch.delenv("WHENBOT_OWNERS")
    await bot.restart()
    await bot.advance(hours=1)
    assert ("no longer an owner" in (await bot.only()).reason, model.requests) == (True, [])
