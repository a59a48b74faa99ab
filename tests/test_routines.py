"""Routines, and the tasks that agents note."""

import asyncio
from datetime import timedelta

import pytest

from tests.bot import id_in, on
from tests.stages.model import Call

slack = on("slack")
ROUTINE = "routine every hour in #eng: keep an eye on #support"
OPEN = Call("tickets_open", {"text": "leak"})


def alert(key, priority="high", title=None):
    return {"key": key, "title": title or f"The {key} is broken", "priority": priority}


def plan(*alerts, actions=0, **more):
    todo = [{"title": f"Action {n}", "priority": "medium"} for n in range(actions)]
    return Call("submit_plan", {"alerts": list(alerts), "actions": todo, **more})


async def test_a_routine_senses_with_tools_that_only_read_and_is_quiet_with_nothing_to_do(stage, bot, model, services):
    await bot.configure(services.mcp)
    assert "Only an owner" in (await stage.command("admin", ROUTINE)).text
    await stage.command("owner", "routine every hour in #eng (allow tickets; may message #support): watch #support")
    model.script += [[OPEN, Call("send_message", {"to": "support", "text": "hi"})], "All is calm.", plan(note="calm")]
    await bot.advance(hours=1)
    reading = ["delegate_tasks", "read_channel", "search_memory", "stay_quiet", "submit_plan", "tickets_count"]
    assert (sorted(model.tools(0)), model.tools()) == (reading, ["submit_plan"])
    assert "it comes first" in model.told("system")
    assert (services.tickets, stage.posts("eng"), stage.posts("support"), await bot.outcomes()) == (
        [],
        [],
        [],
        ["quiet"],
    )
    assert "calm" in (await stage.command("owner", "memory")).text


@slack
async def test_an_alert_is_not_repeated_until_it_has_been_over(stage, bot, model):
    await stage.command("owner", ROUTINE)
    model.script += [
        plan(alert("login")),
        plan(alert("Login"), alert("another-key", title="The login is broken!")),
        plan(alert("login"), alert("mail", "low")),
        plan(resolved=["login"]),
        plan(alert("login")),
    ]
    for _ in range(5):
        await bot.advance(hours=1)
    assert [("login" in post.body, "mail" in post.body) for post in stage.posts("eng")] == [
        (True, False),
        (False, True),
        (True, False),
    ]
    assert (len(model.requests), "mail: The mail is broken" in model.told("system")) == (5, True)


@slack
async def test_an_alert_whose_run_failed_is_raised_next_time(stage, bot, model):
    await stage.command("owner", ROUTINE)
    model.script += [plan(alert("login"), actions=1), 400, plan(alert("login"))]
    await bot.advance(hours=1)
    await bot.advance(hours=1)
    assert (await bot.outcomes(), len(stage.posts("eng", "login"))) == (["failed", "succeeded"], 1)


@slack
async def test_an_alert_whose_post_was_withdrawn_is_raised_again_and_a_denied_one_is_not(stage, bot, model):
    model.otherwise = plan(alert("login"))
    id = id_in(await stage.command("owner", ROUTINE))
    stage.fail_posts("429")
    await bot.advance(hours=1)
    await stage.command("owner", f"edit {id} #support")
    await bot.advance()
    assert len(stage.posts("support", "login")) == 1
    model.otherwise = plan(alert("mail"))
    await stage.command("owner", f"edit {id} hold")
    await bot.advance(hours=1)
    await stage.click("owner", await stage.post("@owner", "mail"), "Deny")
    await bot.advance()
    await bot.advance(hours=1)
    assert await bot.outcomes() == ["succeeded", "skipped", "quiet"]


@slack
async def test_a_late_run_does_not_bring_two_within_half_an_hour(stage, bot, model):
    model.otherwise = plan()
    await stage.command("owner", "routine every 30 minutes: look around")
    await bot.advance(minutes=44)
    await bot.advance(minutes=16)
    await bot.advance(minutes=30)
    assert await bot.outcomes() == ["quiet", "skipped", "quiet"]


@slack
async def test_code_holds_the_cap_whatever_the_model_plans_or_calls(stage, bot, model, services):
    await bot.configure(services.mcp)
    await stage.command("owner", "routine every hour (actions 3; allow tickets): look after the tickets")
    model.script += [plan(alert("roof"), alert("paint", "low"), actions=6), [OPEN] * 5, OPEN, "Opened some."]
    await bot.advance(hours=1)
    (post,) = stage.posts("eng")
    assert (len(services.tickets), "roof" in post.body, "Low" in post.body) == (2, True, False)
    assert "these were left: Action 2; Action 3; Action 4; Action 5; The paint is broken" in post.body


@slack
async def test_its_action_waits_for_approval_and_goes_on_without_sensing_again(stage, bot, model, services):
    await bot.configure(services.mcp)
    await stage.command("owner", "routine every 2 hours: look after the tickets")
    model.script += [plan(alert("roof"), actions=1), OPEN, "Opened one."]
    await bot.advance(hours=2)
    await bot.restart()
    await stage.click("owner", await stage.post("@owner", "tickets_open"), "Approve")
    await bot.advance()
    assert (services.tickets, len(model.requests)) == (["leak"], 3)
    assert all(words in stage.posts("eng")[0].body for words in ("roof", "Opened one."))


@slack
@pytest.mark.parametrize(
    ("when", "refusal"),
    [
        ("every 29 minutes", "30 minutes"),
        ("cron */45 * * * *", "30 minutes"),
        ("every day at 9am and 9:15am", "30 minutes"),
        ("cron 5,50 0,23 * * 1,2", "30 minutes"),
        ("every day at 3am (active hours 9am to 6pm)", "active hours"),
        ("every hour (actions 21)", "20"),
        ("every hour (tools stay_quiet)", "needs"),
    ],
)
async def test_a_routine_that_breaks_a_limit_is_refused(stage, bot, when, refusal):
    assert refusal in (await stage.command("owner", f"routine {when}: look around")).text.split("\n")[0]
    assert await bot.stored() == []


@slack
async def test_an_edit_cannot_get_under_the_minimum_either(stage, bot, model):
    model.otherwise = plan()
    id = id_in(await stage.command("owner", "routine every day at 3pm: look around"))
    assert "30 minutes" in (await stage.command("owner", f"edit {id} every 10 minutes")).text
    await bot.advance(minutes=40)
    await stage.command("owner", f"edit {id} 3:10pm")
    await bot.advance(minutes=10)
    assert (len(model.requests), await bot.outcomes()) == (1, ["quiet", "skipped"])


@slack
async def test_outside_its_active_hours_it_costs_nothing(stage, bot, model):
    model.otherwise = plan()
    card = await stage.command("owner", "routine every hour (active hours 4pm to 6pm): look around")
    assert "3:20pm" not in card.text
    for _ in range(6):
        await bot.advance(hours=1)
    assert len(model.requests) == 2
    assert "nothing to do 4 times" in (await stage.command("owner", "history")).text


async def test_wake_runs_one_now_and_its_phase_shows_live(stage, bot, model):
    assert "no routine" in (await stage.command("owner", "wake")).text
    id = id_in(await stage.command("owner", ROUTINE))
    await stage.command("owner", "wake")
    model.script += [sensed := asyncio.Event(), plan(actions=1), acted := asyncio.Event(), "Tidied."]
    advancing = asyncio.create_task(bot.advance())
    card = await stage.post("@owner", "Sensing")
    await model.asked.wait()
    assert "Phase: sensing" in (await stage.command("owner", f"show {id}")).text.replace("*", "")
    sensed.set()
    await stage.until(lambda: "Acting" in card.text)
    acted.set()
    await advancing
    assert ("Done" in card.text, len(stage.posts("@owner")), stage.posts("eng")[0].body) == (True, 1, "Tidied.")


@slack
async def test_one_switch_stops_all_routines_even_one_that_is_running(stage, bot, model):
    await stage.command("owner", ROUTINE)
    model.script.append(asyncio.Event())
    advancing = asyncio.create_task(bot.advance(hours=1))
    await model.asked.wait()
    assert "Only an owner" in (await stage.command("admin", "routines off")).text
    await stage.command("owner", "routines off")
    await bot.worker.step(bot.now)
    await advancing
    await bot.restart()
    await bot.advance(hours=1)
    assert "switched off" in (await stage.command("owner", "wake")).text
    await stage.command("owner", "routines on")
    model.otherwise = plan()
    await bot.advance(hours=1)
    assert (await bot.outcomes(), len(model.requests)) == (["cancelled", "skipped", "quiet"], 2)


@slack
async def test_health_tells_a_passing_failure_from_a_lasting_one(stage, bot, model):
    await stage.command("owner", ROUTINE)
    model.script += [401, *[503] * 4]
    await bot.advance(hours=1)
    for wait in (timedelta(hours=1), timedelta(seconds=15), timedelta(minutes=1), timedelta(minutes=5)):
        await bot.advance(seconds=wait.total_seconds())
    health = (await stage.command("owner", "routines")).text
    assert all(words in health for words in ("every hour", "2 errors in a row", "Transient error", "Permanent error"))


@pytest.mark.parametrize(
    ("choice", "kind", "status"), [("Pause them", "routine", "paused"), ("Make them prompts", "prompt", "active")]
)
async def test_a_routine_needs_memory(stage, bot, model, choice, kind, status):
    await stage.command("owner", "memory off")
    await bot.restart()
    offer = await stage.command("owner", "routine every hour (actions 2): look around")
    assert await bot.stored() == []
    id = id_in(await stage.click("owner", offer, "Switch memory on"))
    refusal = await stage.command("owner", "memory off")
    assert id in refusal.text
    assert "save_to_memory" in (await stage.command("owner", "agents")).text
    await stage.click("owner", refusal, choice)
    assert ((await bot.only()).kind, (await bot.only()).status) == (kind, status)
    assert "save_to_memory" not in (await stage.command("owner", "agents")).text
    assert ("memory on" in (await stage.command("owner", f"resume {id}")).text) == (kind == "routine")


def noting(request):
    """Reads the channel, and notes the promise with the link that it was given."""
    last = request["messages"][-1]
    if last["role"] != "tool":
        return Call("read_channel", {"channel": "support", "days_back": 5})
    if "oldest first" not in last["content"]:
        return "Noted."
    link = last["content"].rpartition("(")[2].rstrip(")")
    wording = "Member will send the report" if len(request["messages"]) < 5 else "member: send report (Friday)"
    return Call("note_task", {"title": wording, "priority": "high", "link": link})


async def test_tasks_are_noted_once_with_their_source_and_schedule_nothing(stage, bot, model):
    stage.say("member", "support", "I'll send the report on Friday", at=bot.now)
    await stage.command("owner", "prompt every hour: look through #support")
    await bot.advance(hours=1)
    assert "note_task" not in model.tools()
    await stage.command("owner", "tasks on")
    model.otherwise = noting
    await bot.advance(hours=1)
    await bot.advance(hours=1)
    assert "Only an owner" in (await stage.command("admin", "tasks")).text
    card = await stage.command("owner", "tasks")
    assert ("1 open task" in card.text, "source" in card.text, len(await bot.stored())) == (True, True, 1)
    assert list(card.buttons) == ["Complete 1", "Dismiss 1", "Remind me 1"]
    await stage.click("owner", await stage.click("owner", card, "Remind me 1"), "In 1 hour")
    assert "Dismissed" in (await stage.click("owner", card, "Dismiss 1")).text
    await bot.advance(hours=1)
    assert "https://" in (await stage.post("@owner", "report")).body
    assert "No open tasks" in (await stage.command("owner", "tasks")).text


@slack
async def test_a_routine_notes_a_task_though_it_has_nothing_to_do(stage, bot, model):
    await stage.command("owner", "tasks on")
    await stage.command("owner", ROUTINE)
    model.script += [Call("note_task", {"title": "Send the report", "priority": "high"}), plan()]
    await bot.advance(hours=1)
    assert "Send the report" in (await stage.command("owner", "tasks")).text


@slack
async def test_tasks_from_a_conversation_are_listed_by_priority_and_only_to_those_who_may_see_them(
    stage, bot, model, monkeypatch
):
    monkeypatch.setenv("WHENBOT_OWNERS", ",".join(f"slack:{stage.ids[one]}" for one in ("owner", "other")))
    await bot.configure("[agents.default]\ntasks = true")
    wanted = {"Call the bank": "low", "Pay Ann": "medium", "Pay Bob": "medium", "Renew the lease": "high"}
    calls = [Call("note_task", {"title": title, "priority": priority}) for title, priority in wanted.items()]
    model.script.append(
        [*calls, Call("note_task", {"title": "Click", "priority": "high", "link": "https://evil.test"})]
    )
    await bot.hear(stage.dm("owner", "what a lot I have promised", answered=False))
    card = await stage.command("owner", "tasks")
    assert ("4 open tasks" in card.text, "1. High Renew the lease" in card.text.replace("*", "")) == (True, True)
    assert "Call the bank" in (await stage.click("owner", card, "More")).text
    assert "3 open tasks" in (await stage.click("owner", card, "Complete 4")).text
    assert "No open tasks" in (await stage.command("other", "tasks")).text
