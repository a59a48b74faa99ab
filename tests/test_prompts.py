"""Scheduled agent turns, through the real model library."""

import asyncio
from datetime import timedelta

from tests.bot import START, Bot, id_in, on
from tests.stages.model import Call
from whenbot.store import runs, schedules

DIGEST = "prompt every day at 3pm in #eng: summarise #support"
READ = Call("read_channel", {"channel": "#support"})


async def begin_a_turn(bot, model):
    """Leaves it waiting for the model until the event that is returned is set."""
    model.script.append(gate := asyncio.Event())
    bot.now += timedelta(minutes=40)
    await bot.claimer.step(bot.now)
    await bot.worker.step(bot.now)
    await model.asked.wait()
    return gate


async def test_a_prompt_reads_its_channels_and_posts_the_reply(stage, bot, model):
    thread = stage.say("member", "support", "Login is broken", at=START - timedelta(hours=2))
    stage.say("other", "support", "Fixed in 2.1", thread=thread, at=START - timedelta(hours=1))
    stage.say("member", "support", "Ancient news", at=START - timedelta(days=3))
    card = await stage.command("owner", f"prompt every day at 3pm in #eng: summarise {stage.tag('support')}")
    assert "Reads" in card.text
    model.script += [READ, f"## Digest\n- **Login** is fixed, @everyone <!channel> {stage.tag('member')}"]
    await bot.advance(minutes=40)
    assert "Wednesday 11 February 2026, 15:00 in America/New_York" in model.told("system")
    assert model.told("user") == "summarise #support"
    assert "member: Login is broken" in model.told("tool")
    assert "Fixed in 2.1" in model.told("tool")
    assert "Ancient" not in model.told("tool")
    (post,) = stage.posts("eng")
    assert "Digest" in post.body
    buttons = ["Run now", "Pause", "Save as flow"]
    assert (post.pinged, list(post.buttons), await bot.outcomes()) == (set(), buttons, ["succeeded"])
    (past,) = await bot.database.read(runs.history, schedules.Scope(), None, None)
    assert (past.spent.input_tokens, past.spent.output_tokens) == (200, 40)


async def test_reading_starts_from_the_last_success(stage, bot, model):
    await stage.command("owner", DIGEST)
    stage.say("member", "support", "already summarised", at=START)
    model.script += [READ, "Summary"]
    await bot.advance(minutes=40)
    stage.say("member", "support", "before the failed run", at=bot.now + timedelta(hours=1))
    model.script += [400, "A guess, with nothing read", READ]
    for _ in range(3):
        await bot.advance(days=1)
    assert "#support was not read" in (await stage.post("eng", "A guess")).body
    assert "before the failed run" in model.told("tool")
    assert "already summarised" not in model.told("tool")


async def test_a_result_says_when_the_reading_was_cut_short(stage, bot, model, monkeypatch):
    monkeypatch.setattr("whenbot.tools.channels.MESSAGES", 2)
    for n in range(3):
        stage.say("member", "support", f"note {n}")
    await stage.command("owner", DIGEST)
    model.script.append(READ)
    await bot.advance(minutes=40)
    assert "#support was cut short" in (await stage.post("eng")).body


async def test_an_agent_can_read_only_what_was_named_and_schedule_nothing(stage, bot, model):
    stage.say("member", "secret", "the merger")
    await stage.command("owner", DIGEST)
    ask_the_bot = f"{stage.tag('whenbot')} prompt every minute: go on"
    model.script += [Call("read_channel", {"channel": "#secret"}), Call("schedule_job", {"when": "now"}), ask_the_bot]
    await bot.advance(minutes=40)
    assert model.tools(0) == ["read_channel", "save_to_memory", "search_memory", "stay_quiet", "delegate_tasks"]
    assert "only #support" in model.told("tool")
    assert "merger" not in str(model.requests)
    assert "1 schedule" in (await stage.command("owner", "list")).text
    assert await bot.outcomes() == ["succeeded"]


async def test_the_buttons_under_a_result_leave_it_alone_and_check_rights(stage, bot, model):
    await stage.command("owner", DIGEST)
    await bot.advance(minutes=40)
    post = await stage.post("eng")
    assert "Only an owner" in (await stage.click("admin", post, "Run now")).text
    card = await stage.click("owner", post, "Pause")
    assert (card.private, post.updates, (await bot.only()).status) == (True, 0, "paused")


async def test_a_private_source_that_posts_elsewhere_is_confirmed_first(stage, bot):
    question = await stage.command("owner", "prompt every day at 3pm in #eng: summarise #secret")
    assert "private" in question.text
    assert await bot.stored() == []
    await stage.click("owner", question, "Yes, schedule it")
    await bot.advance(minutes=40)
    assert await bot.outcomes() == ["succeeded"]
    moved = await stage.command("owner", f"edit {id_in(question)} #support")
    assert "Yes, schedule it" in moved.buttons


@on("slack")
async def test_a_source_that_turns_private_is_not_read_until_an_owner_resumes(stage, bot, model):
    id = id_in(await stage.command("owner", DIGEST))
    stage.slack.channel("support").kind = "groups"
    await bot.advance(minutes=40)
    await stage.command("owner", f"run {id}")
    await bot.advance()
    assert (model.requests, (await bot.only()).status) == ([], "paused")
    await stage.command("owner", f"resume {id}")
    await bot.advance(days=1)
    assert len(stage.posts("eng")) == 1


async def test_a_question_that_names_a_private_channel_is_private(stage, bot):
    question = await stage.mention("owner", f"prompt every day at 3pm: summarise {stage.tag('secret')}")
    assert question.private
    await stage.click("owner", question, "Yes, schedule it")
    assert (await bot.only()).targets[0].name == "eng"


async def test_a_channel_that_cannot_be_read_is_refused_when_saving(stage, bot):
    assert "invite" in (await stage.command("owner", "prompt every day at 3pm: summarise #uninvited")).text
    assert await bot.stored() == []


async def test_numbers_and_code_are_not_taken_for_channels(stage, bot):
    await stage.command("owner", "prompt every day at 3pm: rank this channel, #1 first, in #ff0000, tag `#done`")
    assert [source.name for source in (await bot.only()).sources] == ["eng"]


@on("discord")
async def test_reading_without_the_content_intent_is_refused_with_the_fix(stage, model):
    stage.content_intent = False
    async with Bot(stage) as bot:
        assert "Message Content" in (await stage.command("owner", DIGEST)).text
        assert await bot.stored() == []


async def test_with_no_model_a_prompt_is_refused_with_the_setting(stage):
    async with Bot(stage) as bot:
        assert "WHENBOT_MODEL" in (await stage.command("owner", DIGEST)).text
        assert await bot.stored() == []


async def test_an_owner_who_lost_a_source_is_paused_before_any_model_call(stage, bot, model):
    await stage.command("owner", "prompt every day at 3pm in #secret: summarise #secret")
    await stage.command("owner", "run " + (await bot.only()).id)
    await stage.remove("owner", "secret")
    await bot.claimer.step(bot.now)
    await bot.worker.step(bot.now)
    await asyncio.gather(*bot.worker.turns.values())
    assert (model.requests, (await bot.only()).status, await bot.outcomes()) == ([], "paused", ["failed"])


@on("slack")
async def test_failures_give_one_notice_and_then_a_pause_and_never_the_key(stage, model, monkeypatch, caplog):
    monkeypatch.setenv("WHENBOT_MODEL_KEY", "sk-private")
    model.otherwise = 401
    async with Bot(stage) as bot:
        await stage.command("owner", "prompt every hour: say hello")
        for _ in range(6):
            await bot.advance(hours=1)
        assert (await bot.outcomes(), (await bot.only()).status) == (["failed"] * 5, "paused")
    first, last = stage.posts("@owner")
    assert "refused the key" in first.text
    assert "5 times in a row" in last.text
    assert model.headers[0]["Authorization"] == "Bearer sk-private"
    assert "refused the key" in caplog.text
    assert "sk-private" not in str(stage.seen) + caplog.text


@on("slack")
async def test_a_model_that_loops_is_stopped(stage, bot, model):
    await stage.command("owner", DIGEST)
    model.otherwise = READ
    await bot.advance(minutes=40)
    assert (len(model.requests), await bot.outcomes()) == (25, ["failed"])
    assert "limit" in (await stage.post("@owner")).text


@on("slack")
async def test_a_slow_turn_holds_up_no_message_and_never_overlaps_itself(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every 40 minutes: say hello"))
    await stage.command("member", 'remind #support in 1 hour "on time"')
    gate = await begin_a_turn(bot, model)
    assert "already running" in (await stage.command("owner", f"run {id}")).text
    for _ in range(2):
        bot.now += timedelta(minutes=40)
        await bot.claimer.step(bot.now)
        await bot.worker.step(bot.now)
    await bot.deliver()
    assert (len(stage.posts("support")), len(bot.worker.turns)) == (1, 1)
    gate.set()
    await bot.advance()
    await bot.advance()  # the waiting slot starts once the first result is out
    assert (len(model.requests), sorted(await bot.outcomes())) == (2, ["skipped", *["succeeded"] * 3])


@on("slack")
async def test_a_dead_process_s_turn_is_taken_up_once_its_lease_is_over(stage, bot, model):
    await stage.command("owner", DIGEST)
    await begin_a_turn(bot, model)
    await bot.restart(seconds=9)
    await bot.advance()
    assert await bot.outcomes() == ["running"]
    await bot.advance(seconds=2)
    assert await bot.outcomes() == ["succeeded"]
    assert "late" in (await stage.post("eng")).text


@on("slack")
async def test_cancelling_stops_a_running_turn(stage, bot, model):
    id = id_in(await stage.command("owner", DIGEST))
    await begin_a_turn(bot, model)
    await stage.command("owner", f"cancel {id}")
    await bot.advance()
    assert (stage.posts("eng"), await bot.outcomes()) == ([], ["cancelled"])


@on("slack")
async def test_a_failed_post_is_retried_from_the_stored_result(stage, bot, model):
    await stage.command("owner", DIGEST)
    stage.fail_posts("429")
    await bot.advance(minutes=40)
    await bot.advance(seconds=1)
    assert (len(model.requests), len(stage.posts("eng"))) == (1, 1)
