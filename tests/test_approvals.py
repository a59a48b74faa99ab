"""Actions and results that wait for an owner; previews; context and routes."""

import asyncio
import json
from datetime import timedelta

import pytest

from tests.bot import Bot, id_in, on
from tests.stages.discord import DiscordStage
from tests.stages.model import Call

slack = on("slack")
OPEN = Call("tickets_open", {"text": "The roof leaks"})


@pytest.fixture
async def asked(stage, bot, model, services):
    """The question of a run that wants to open a ticket."""
    await bot.configure(services.mcp)
    await stage.command("owner", "prompt every day at 3pm: look after the tickets")
    model.script += [OPEN, "Done."]
    await bot.advance(minutes=40)
    return await stage.post("@owner", "tickets_open")


async def test_an_action_waits_across_a_restart_with_no_worker_and_is_taken_once(stage, bot, model, services, asked):
    assert '"text": "The roof leaks"' in asked.text
    assert list(asked.buttons) == ["Approve", "Deny", "Give me more time"]
    assert (services.tickets, bot.worker.turns, await bot.outcomes()) == ([], {}, ["waiting"])
    await bot.restart(minutes=30)
    assert "Approved" in (await stage.click("owner", asked, "Approve")).text
    assert not asked.buttons
    await bot.advance()
    assert (services.tickets, len(model.requests), await bot.outcomes()) == (["The roof leaks"], 2, ["succeeded"])
    assert (await bot.runs())[0].spent.input_tokens == 200


@slack
async def test_a_denied_action_is_skipped_and_the_run_goes_on(stage, bot, model, services, asked):
    await stage.click("owner", asked, "Deny")
    await bot.advance()
    assert "denied" in model.told("tool")
    assert (services.tickets, await bot.outcomes()) == ([], ["succeeded"])


async def test_more_time_extends_the_wait_and_then_the_action_is_skipped(stage, bot, model, services, asked):
    assert "5 hours" in (await stage.click("owner", asked, "Give me more time")).text
    await bot.advance(hours=4, minutes=59)
    assert await bot.outcomes() == ["waiting"]
    await bot.advance(minutes=1)
    assert "in time" in model.told("tool")
    assert "run out" in (await stage.click("owner", asked, "Approve")).text
    assert (services.tickets, await bot.outcomes()) == ([], ["succeeded"])


@slack
@pytest.mark.parametrize("change", ["cancel {}", "pause {}", "stop {}"])
async def test_an_approval_is_void_once_its_schedule_has_changed(stage, bot, services, asked, change):
    await stage.command("owner", change.format((await bot.only()).id))
    assert "not done" in (await stage.click("owner", asked, "Approve")).text
    await bot.advance()
    assert (services.tickets, await bot.outcomes()) == ([], ["cancelled"])


@slack
async def test_an_edit_starts_a_waiting_run_afresh_unless_it_has_acted(stage, bot, model, services):
    await bot.configure(services.mcp)
    id = id_in(await stage.command("owner", "prompt in 1 hour (hold; allow tickets): write the news"))
    model.script += ["Long news.", OPEN, "Short news."]
    await bot.advance(hours=1)
    await stage.command("owner", f'edit {id} "write the news, shorter"')
    assert "not done" in (await stage.click("owner", await stage.post("@owner", "Long news."), "Approve")).text
    await bot.advance()
    assert "already taken an action" in (await stage.command("owner", f'edit {id} "again"')).text
    await stage.click("owner", await stage.post("@owner", "Short news."), "Approve")
    await bot.advance()
    assert ([post.body for post in stage.posts("eng")], len(services.tickets)) == (["Short news."], 1)


@slack
async def test_someone_who_is_no_longer_an_owner_cannot_approve(stage, bot, services, asked, monkeypatch):
    monkeypatch.setenv("WHENBOT_OWNERS", f"slack:{stage.ids['admin']}")
    await bot.restart()
    assert "Only an owner" in (await stage.click("owner", asked, "Approve")).text


@slack
async def test_arguments_cannot_hide_or_break_out(stage, bot, model, services):
    await bot.configure(services.mcp)
    await stage.command("owner", "prompt every hour: look after the tickets")
    text = "é ``` <!channel> \u202e\u200b\n done"
    model.script.append(Call("tickets_open", {"text": text}))
    await bot.advance(hours=1)
    asked = await stage.post("@owner")
    shown = asked.text[asked.text.index("{") : asked.text.rindex("}") + 1]
    assert (json.loads(shown), asked.pinged) == ({"text": text}, set())
    assert not {"\u202e", "\u200b", "`"} & set(shown)


@slack
async def test_a_model_cannot_flood_an_owner_with_questions(stage, bot, model, services):
    await bot.configure(services.mcp)
    await stage.command("owner", "prompt every day at 3pm: look after the tickets")
    model.script += [[OPEN] * 15, [OPEN] * 15, OPEN]
    for minutes in (40, 60, 60):
        await bot.advance(minutes=minutes)
    assert (len(stage.posts("@owner")), services.tickets, await bot.outcomes()) == (20, [], ["succeeded"])


@slack
@pytest.mark.parametrize(
    ("toml", "settings"), [('[agents.default]\nallow = ["tickets"]', ""), ("", "(allow tickets_open)")]
)
async def test_an_action_allowed_beforehand_is_not_repeated_by_a_retry(stage, bot, model, services, toml, settings):
    await bot.configure(services.mcp, toml)
    await stage.command("owner", f"prompt every hour {settings}: look after the tickets")
    model.script += [OPEN, 503, "Done."]
    await bot.advance(hours=1)
    await bot.advance(seconds=15)
    assert "Tickets: 1" in model.told("tool")
    assert (services.tickets, stage.posts("@owner"), await bot.outcomes()) == (["The roof leaks"], [], ["succeeded"])


@slack
async def test_an_action_cut_off_by_a_crash_is_not_repeated(stage, bot, model, services):
    await bot.configure(services.mcp)
    await stage.command("owner", "prompt every hour (allow tickets): look after the tickets")
    model.script.append(OPEN)
    services.answer = asyncio.Event()
    bot.now += timedelta(hours=1)
    await bot.claimer.step(bot.now)
    await bot.worker.step(bot.now)
    await services.opened.wait()
    await bot.restart(seconds=11)
    await bot.advance()
    assert "may or may not have happened" in model.told("tool")
    assert (len(services.tickets), await bot.outcomes()) == (1, ["succeeded"])


@pytest.mark.parametrize(("answer", "outcome"), [("Approve", "succeeded"), ("Deny", "skipped"), (None, "skipped")])
async def test_a_held_result_goes_nowhere_until_it_is_approved(stage, bot, model, services, answer, outcome):
    await bot.configure(services.push)
    settings = f"hold for approval; route push phone; may message {stage.tag('member')}"
    id = id_in(await stage.command("owner", f"prompt every day at 3pm ({settings}): write the news"))
    model.script += [Call("send_message", {"to": "member", "text": "Read it!"}), "The news."]
    await bot.advance(minutes=40)
    held = await stage.post("@owner", "The news.")
    assert "Read it!" in held.text
    assert (stage.posts("eng"), stage.posts("@member"), services.pushed) == ([], [], [])
    assert "no result that I can show" in (await stage.command("admin", f"result {id}")).text
    if answer:
        await stage.click("owner", held, answer)
    await bot.advance(hours=1)
    sent = [len(one) for one in (stage.posts("eng"), stage.posts("@member"), services.pushed)]
    assert (sent, len(model.requests), await bot.outcomes()) == ([answer == "Approve"] * 3, 2, [outcome])
    assert bool(stage.posts("@owner", "Nobody approved")) == (answer is None)


async def test_a_preview_is_private_and_changes_nothing(stage, bot, model, services):
    await bot.configure(services.mcp, services.push)
    stage.say("member", "support", "Login is broken", at=bot.now - timedelta(hours=1))
    settings = f"allow tickets; route push phone; route memory; may message {stage.tag('member')}"
    card = await stage.command("owner", f"prompt every day at 3pm ({settings}): triage #support")
    read, tell = Call("read_channel", {"channel": "support"}), Call("send_message", {"to": "member", "text": "On it"})
    model.script += [[read, OPEN, Call("save_to_memory", {"text": "seen"}), tell], "Triaged.", read]
    assert "Only an owner" in (await stage.command("admin", f"preview {id_in(card)}")).text
    await stage.click("owner", card, "Preview")
    await bot.advance()
    (preview,) = stage.posts("@owner")
    for shown in ("Triaged.", "On it", "tickets_open", "save_to_memory", "push", "Nothing was sent"):
        assert shown in preview.text
    assert (stage.posts("eng"), stage.posts("@member"), services.tickets, services.pushed) == ([], [], [], [])
    assert "no notes" in (await stage.command("owner", "memory")).text
    await bot.advance(minutes=40)
    assert "Login is broken" in model.told("tool")
    assert "Triaged." not in str(model.requests[-1])


async def test_test_first_previews_and_then_asks_before_activating(stage, bot, model):
    await stage.command("owner", "prompt every hour, test first: say hello")
    await bot.advance(hours=1)
    preview = await stage.post("@owner", "All quiet.")
    await bot.advance(hours=1)
    assert (stage.posts("eng"), len(model.requests)) == ([], 1)
    await stage.click("owner", preview, "Activate")
    await bot.advance(hours=1)
    assert len(stage.posts("eng")) == 1


@slack
async def test_a_preview_of_a_message_pings_nobody(stage, bot):
    id = id_in(await stage.command("admin", 'remind #eng every hour "@here stand up"'))
    await stage.command("admin", f"preview {id}")
    await bot.advance()
    assert ((await stage.post("@admin", "stand up")).pinged, stage.posts("eng")) == (set(), [])


@slack
async def test_a_failed_preview_is_told_and_does_not_count_against_the_schedule(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every hour: say hello"))
    model.script.append(503)
    await stage.command("owner", f"preview {id}")
    await bot.advance()
    assert "preview" in (await stage.post("@owner", "failed")).text
    assert (await bot.only()).failures == 0


@slack
async def test_context_is_fetched_in_parallel_before_the_turn(stage, bot, model, services):
    await bot.configure(services.mcp, services.web, '[agents.scout]\ninstructions = "You scout."')
    await stage.command("owner", "prompt in 1 minute (route memory): note the deadline")
    model.script.append("The deadline is Friday.")
    await bot.advance(minutes=1)
    context = "context memory deadlines; context tickets_count; context ask scout left; context ask scout right"
    await stage.command("owner", f"prompt in 1 hour ({context}; context fetch url={services.url}/gone): plan")
    together = asyncio.Barrier(2)

    async def scout(request):
        await together.wait()
        return f"Clear to the {request['messages'][-1]['content']}."

    model.script += [scout, scout, "A plan."]
    await bot.advance(hours=1)
    assert "You scout." in model.told("system", -2)
    for material in ("The deadline is Friday.", "Tickets: 0", "Clear to the left.", "Clear to the right.", "404"):
        assert material in model.told("user")
    assert "context from fetch could not be had" in (await stage.post("eng", "A plan.")).body


@slack
async def test_a_result_can_go_to_history_memory_a_tool_and_a_push_without_a_post(stage, bot, model, services):
    await bot.configure(services.mcp, services.push)
    routes = 'history only; route memory; route push phone; route tickets_open text="Report: {{ result }}"'
    id = id_in(await stage.command("owner", f"prompt every hour ({routes}): report"))
    model.script.append(result := 'All "fine", {{ result }}')
    await bot.advance(hours=1)
    assert (stage.posts("eng"), services.pushed, services.tickets) == ([], [result], [f"Report: {result}"])
    assert result in (await stage.command("owner", "memory fine")).text
    assert result in (await stage.command("owner", f"result {id}")).text
    assert await bot.outcomes() == ["succeeded"]


@slack
async def test_a_failed_route_is_told_and_does_not_cost_the_post(stage, bot, model, services, monkeypatch):
    monkeypatch.setattr("whenbot.tools.push.WAIT", 0)
    await bot.configure(services.push)
    services.push_status = 500
    stage.say("member", "support", "old news", at=bot.now)
    await stage.command("owner", "prompt every hour (route push phone): report on #support")
    model.script += [read := Call("read_channel", {"channel": "support"}), "A report.", read]
    await bot.advance(hours=1)
    await bot.advance(hours=1)
    assert (len(stage.posts("eng")), await bot.outcomes()) == (2, ["failed"] * 2)
    assert ("old news" in model.told("tool"), model.told("assistant")) == (False, "A report.")
    (notice,) = stage.posts("@owner")
    assert "route to push failed" in notice.text


@slack
async def test_a_route_out_of_a_private_channel_is_confirmed_first(stage, bot, services):
    await bot.configure(services.push)
    id = id_in(await stage.command("owner", "prompt every hour in #secret: summarise #secret"))
    assert "Yes, schedule it" in (await stage.command("owner", f"edit {id} route push phone")).buttons


@slack
async def test_an_owner_posts_one_result_across_platforms_and_only_a_failed_post_is_retried(
    stage, bot, model, monkeypatch
):
    async with DiscordStage() as discord:
        for name, value in discord.env.items():
            monkeypatch.setenv(name, value)
        news = f"discord:{discord.ids['eng']}"
        request = f"prompt in 1 hour in #eng, #support and {news}: write the news"
        assert "not connected to Discord" in (await stage.command("owner", request)).text
        async with Bot(discord) as other:
            bot.adapters["discord"] = other.adapter
            assert "only post on Slack" in (await stage.command("admin", f'remind {news} in 1 hour "hi"')).text
            assert "#eng on Discord" in (await stage.command("owner", request)).text
            discord.fail_posts("429")
            await bot.advance(hours=1)
            assert await bot.outcomes() == ["delivering"]
            await other.advance(hours=1)
            await other.advance(seconds=1)
            posts = [len(one) for one in (stage.posts("eng"), stage.posts("support"), discord.posts("eng"))]
            assert (posts, len(model.requests), await bot.outcomes()) == ([1, 1, 1], 1, ["succeeded"])
