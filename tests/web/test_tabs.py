"""What each tab shows, and what its buttons do."""

from datetime import timedelta

from tests.bot import START, id_in, on
from tests.stages.model import Call
from tests.web.markup import Page
from whenbot.store import pulses, tasks
from whenbot.store.records import Task
from whenbot.web.pages.plots import Plot, Series

slack = on("slack")


def task_of(stage, id, priority):
    where = {"platform": "slack", "workspace": stage.workspace, "circle": "", "schedule_id": "", "author": ""}
    return Task(**where, id=id, agent="a", title=id, priority=priority, link="", created_at=START)


async def pulse(bot):
    await bot.database.write(pulses.record, "slack", pulses.Signs(bot.now, bot.now))


@slack
async def test_each_empty_tab_says_how_to_begin(stage, visit):
    hints = {"/": "remind me", "/heartbeat": "routine every", "/tasks": "tasks on", "/report": "New", "/tokens": "curl"}
    for address, hint in hints.items():
        assert hint in (await visit("owner", address)).texts(".empty")[0]


@slack
async def test_a_row_says_what_where_when_and_how_it_is_going(stage, bot, rows, visit):
    routine = await rows.schedule("routine", agent="ops", failures=2, next_slot=START + timedelta(hours=1))
    await rows.run(routine, "timed_out")
    row = (await visit("owner")).texts(".schedules tbody tr")[0]
    for fact in ("keep watch", "Routine", "ops agent", "every hour", "2 errors", "Timed out", "Wed 11 Feb, 3:20pm"):
        assert fact in row
    await rows.run(routine, None, phase="planning")
    assert (await visit("owner")).texts(".schedules .pill") == ["Planning"]


@slack
async def test_a_filter_outlasts_paging_and_a_button(stage, rows, visit):
    for number in range(21):
        await rows.schedule("message", text=f"water plant {number}")
    await rows.schedule("message", text="feed the cat")
    await rows.schedule("prompt", text="water report")
    page = await (await visit("owner", "/scheduler?search=water&kind=message&status=")).follow("Next")
    assert "21 schedules · page 2 of 2" in page.text
    paused = await page.press("Pause")
    assert (paused.address, paused.texts(".schedules .pill")) == (page.address, ["Paused"])
    assert len((await visit("owner", "/scheduler?status=paused")).all(".schedules tbody tr")) == 1


async def test_run_now_sends_and_cancel_can_be_undone(stage, bot, visit):
    await stage.command("member", 'remind #eng every day at 9am "Standup"')
    page = await (await visit("member")).press("Run now")
    await bot.advance()
    assert len(stage.posts("eng")) == 1
    page = await page.press("Cancel")
    assert ((await bot.only()).status, page.acts) == ("cancelled", ["Undo"])
    page = await page.press("Undo")
    assert ((await bot.only()).status, page.texts("[role=status]")) == ("active", ["Standup is restored."])


async def test_a_run_opens_to_its_output_trace_cost_and_deliveries(stage, bot, model, visit):
    stage.say("member", "support", "Login is broken", at=START)
    id = id_in(await stage.command("owner", "prompt every day at 3pm in #eng: summarise #support"))
    model.script += [Call("read_channel", {"channel": "#support"}), "One bug today"]
    await bot.advance(minutes=40)
    page = await (await visit("owner", f"/scheduler/{id}")).follow("Wed 11 Feb, 3pm")
    for fact in ("One bug today", "read_channel", "Login is broken", "200 tokens in, 40 out", "#eng", "Sent"):
        assert fact in page.text
    assert [link.attributes["href"] for link in page.all("a[rel=noreferrer]")] == [
        (await bot.runs())[0].deliveries[0].link
    ]


@slack
async def test_history_pages_back_and_leaves_out_idle_checks_until_asked(stage, rows, visit):
    routine = await rows.schedule("routine")
    await rows.run(routine, gate="wake", findings="3 new messages")
    for _ in range(16):
        await rows.run(routine, "skipped", gate="skip")
    page = await visit("owner", f"/scheduler/{routine.id}")
    assert page.texts("#history .mark") == ["Succeeded"]
    oldest = await (await page.follow("Every check")).follow("Older")
    assert oldest.texts("#history .mark") == ["Skipped", "Succeeded"]
    run = await page.follow("Wed 11 Feb, 4:20am")
    assert ("found something" in run.text, run.texts("pre")) == (True, ["3 new messages"])


@slack
async def test_the_heartbeat_wakes_a_routine_and_switches_them_all_off(stage, bot, visit):
    await stage.command("owner", "routine every hour in #eng: keep an eye on #support")
    page = await (await visit("owner", "/heartbeat")).press("Wake")
    assert "run_now" in [past.run.trigger for past in await bot.runs()]
    assert page.address.endswith("/heartbeat")
    page = await page.press("All routines")
    assert (page.all("[role=switch]")[0].attributes["aria-checked"], page.acts) == ("false", [])
    assert "Routines are off" in (await stage.command("owner", "routines")).text
    assert (await page.press("All routines")).texts("[role=status]") == ["Routines are on."]


@slack
async def test_tasks_come_by_priority_and_can_be_completed_or_dismissed(stage, bot, visit):
    for id in ("low", "high"):
        await bot.database.write(tasks.add, task_of(stage, id, id))
    page = await visit("owner", "/tasks")
    assert page.texts("tbody .pill") == ["High", "Low"]
    await (await page.press("Complete")).press("Dismiss")
    assert [one.status for one in await bot.database.read(tasks.listed, None, None, True)] == ["completed", "dismissed"]


@slack
async def test_the_report_has_each_plot_as_a_table_too(stage, bot, rows, visit):
    prompt = await rows.schedule()
    for outcome in ("succeeded", "quiet", "succeeded", "missed"):
        await rows.run(prompt, outcome)
    await rows.run(prompt, "skipped", gate="skip")
    await rows.charge(prompt.id, 1.25)
    page = await visit("owner", "/report?days=7")
    assert "75%" in page.text
    assert page.texts("[aria-label='Outcomes by day'] tbody tr:first-child > *") == ["Wed 11 Feb", "3", "1", "1"]
    assert {"Wed 11 Feb. Spend: $1.25", "Wed 11 Feb. Saved: 1"} <= set(page.texts("rect title"))


def test_bars_are_to_scale_but_none_is_too_small_to_see():
    plot = Plot(
        "", "", ["Mon", "Tue"], [Series("", "good", [3_000, None]), Series("", "bad", [1, 2_000])], "{:.0f}".format
    )
    assert plot.scale == ["4000", "2000", "0"]
    assert [(bar.y, bar.height) for bar in plot.bars] == [(25, 75), (23.5, 1.5), (50, 50)]


@slack
async def test_a_token_is_shown_once_and_can_be_revoked(stage, bot, web, visit):
    page = await (await visit("member", "/tokens")).press("Make a token", name=" ")
    assert (page.status, "Give the token a name" in page.text) == (422, True)
    (secret,) = (await page.press("Make a token", name="deploy")).texts("#secret")
    assert (await web.site.passes.find("token", secret, bot.now)).person == stage.ids["member"]
    page = await Page.at(page.browser, "/tokens")
    assert (secret in page.source, page.texts("tbody th")) == (False, ["deploy"])
    assert not (await visit("admin", "/tokens")).all("tbody")
    await page.press("Revoke")
    assert await web.site.passes.tokens(await web.actor("operator")) == []


@slack
async def test_the_operator_is_told_what_is_overdue_and_an_owner_only_that_something_is(stage, rows, visit):
    assert not (await visit("operator")).all("#problems")
    await rows.schedule("message", next_slot=START - timedelta(minutes=5))
    assert "Overdue schedules" in (await visit("operator", "/tokens")).text
    (told,) = (await visit("owner")).texts("[aria-labelledby=problems] li")
    assert told.startswith("Work on Slack is over a minute late.")
    assert not (await visit("admin")).all("#problems")


@slack
async def test_an_agent_is_overdue_while_nothing_takes_up_its_run(stage, bot, visit):
    async def state(**elapsed):
        bot.now += timedelta(**elapsed)
        await pulse(bot)
        return (await visit("owner", "/heartbeat")).texts(".band .pill")

    await stage.command("owner", "routine every hour in #eng: keep an eye on #support")
    assert await state() == ["Healthy"]
    await (await visit("owner", "/heartbeat")).press("Wake")
    assert await state(minutes=2) == ["Overdue"]


async def test_an_admins_report_leaves_out_other_peoples_private_schedules_and_says_so(stage, bot, visit):
    for place in ("#eng", "me", stage.tag("secret")):
        await stage.command("member", f'remind {place} in 5 minutes "hello"')
    await bot.advance(minutes=5)
    for name, runs, withheld in (("admin", "1 run,", True), ("member", "3 runs", False), ("operator", "3 runs", False)):
        page = await visit(name, "/report")
        assert (runs in page.text, "private ones are left out" in page.text) == (True, withheld)


@slack
async def test_only_the_agent_whose_slot_has_passed_is_overdue(stage, bot, rows, visit):
    await pulse(bot)
    for agent, minutes in (("early", 5), ("late", -5)):
        await rows.schedule("routine", agent=agent, next_slot=START + timedelta(minutes=minutes))
    assert (await visit("owner", "/heartbeat")).texts(".band .pill") == ["Healthy", "Overdue"]


@slack
async def test_an_address_that_makes_no_sense_is_refused_in_plain_words(stage, visit):
    for address, name in (("/scheduler?kind=x", "kind"), ("/report?days=abc", "days")):
        page = await visit("member", address)
        assert (page.status, f"I can't use the “{name}” in that address." in page.text) == (422, True)


@slack
async def test_an_agent_is_not_healthy_once_the_bot_falls_silent_though_nothing_is_due(stage, bot, rows, visit):
    await rows.schedule("routine", next_slot=START + timedelta(hours=1))
    await pulse(bot)
    assert (await visit("owner", "/heartbeat")).texts(".band .pill") == ["Healthy"]
    bot.now += timedelta(seconds=50)
    page = await visit("owner", "/heartbeat")
    assert (page.texts(".band .pill"), "No bot is running on Slack" in page.text) == (["Not running"], True)


@slack
async def test_routines_are_paged_and_an_agent_is_judged_by_all_of_its_own(stage, bot, rows, visit):
    await pulse(bot)
    for number in range(51):
        await rows.schedule("routine", agent="busy", failures=int(number == 0))
    await rows.schedule("routine", agent="calm")
    first = await visit("owner", "/heartbeat")
    assert (first.texts("article h2"), len(first.all(".routines tbody tr"))) == (["busy"], 50)
    second = await first.follow("Next")
    assert (second.texts(".band .pill"), len(second.all(".routines tbody tr"))) == (["1 failing", "Healthy"], 2)


@slack
async def test_tasks_are_paged_and_closing_one_keeps_the_page_while_it_has_others(stage, bot, visit):
    for number in range(52):
        await bot.database.write(tasks.add, task_of(stage, f"{number:02}", "low"))
    page = await (await (await visit("owner", "/tasks")).follow("Next")).press("Complete")
    assert (page.texts("tbody th"), "51 tasks · page 2 of 2" in page.text) == (["51"], True)
    assert len((await page.press("Complete")).all("tbody tr")) == 50
