"""Wake gates: free while nothing changes, and no change is lost or told twice."""

import json
from datetime import timedelta
from pathlib import Path

import pytest

from tests.bot import Bot, id_in, on
from tests.exchange import export_from, import_into
from tests.stages.model import Call

slack = on("slack")


@pytest.fixture
async def page(bot, services):
    await bot.configure(services.web)
    services.pages["/status"] = "<p>All systems go</p>"
    return f"{services.url}/status"


def change(services, words):
    services.pages["/status"] = f"<p>{words}</p>"


async def checks(bot, count=1):
    for _ in range(count):
        await bot.advance(minutes=5)


async def test_one_sentence_watches_a_page_with_no_model_at_all(stage, services):
    async with Bot(stage) as bot:
        await bot.configure(services.web)
        change(services, "All systems go")
        sentence = f"Every 5 minutes check {services.url}/status and tell #support only when it changes"
        assert "Only an owner" in (await stage.mention("admin", sentence)).text
        id = id_in(await stage.command("owner", sentence))
        await checks(bot, 3)
        assert stage.posts("support") == []
        change(services, "Database down, @everyone <!channel>")
        await checks(bot, 3)
        (post,) = stage.posts("support")
        assert ("Database down" in post.body, post.pinged) == (True, set())
        history = (await stage.command("owner", f"history {id}")).text
        assert ("nothing to do 6 times" in history, "skipped" in history) == (True, False)
        assert (await stage.command("owner", f"history {id} all")).text.count("gate: skip, 1 call") == 5
        assert "Only an owner" in (await stage.command("admin", f"run {id}")).text


async def test_a_prompt_costs_nothing_while_nothing_changes_and_a_failed_run_loses_no_change(
    stage, bot, model, services, page
):
    await stage.command("owner", f"prompt every 5 minutes in #eng when {page} changes: explain the change")
    await checks(bot, 3)
    assert model.requests == []
    change(services, "Database down")
    model.script += [400, "The database is down."]
    await checks(bot, 4)
    assert len(model.requests) == 2
    assert "Database down" in model.told("user")
    assert [post.body for post in stage.posts("eng")] == ["The database is down."]
    assert [past.run.gate for past in await bot.runs()] == ["baseline", *["skip"] * 3, "wake", "wake", "skip", "skip"]


@slack
@pytest.mark.parametrize("settings", ["", "(hold; wait 1 minute)"])
async def test_a_quiet_or_held_run_does_not_wake_again(stage, bot, model, services, page, settings):
    await stage.command("owner", f"prompt every 5 minutes {settings} when {page} changes: explain the change")
    await checks(bot)
    change(services, "A typo is mended")
    model.script.append("Held." if settings else Call("stay_quiet", {"reason": "Only a typo."}))
    await checks(bot, 4)
    assert (len(model.requests), stage.posts("eng")) == (1, [])


@slack
async def test_a_gate_that_breaks_is_a_failure_told_once_and_it_goes_on_checking(stage, bot, model, services, page):
    await stage.command("owner", f"prompt every 5 minutes when {page} changes: explain the change")
    await checks(bot)
    del services.pages["/status"]
    await checks(bot, 7)
    assert ((await bot.outcomes())[2:], (await bot.only()).status) == (["failed"] * 7, "active")
    change(services, "All systems go")
    await checks(bot)
    broken, mended = stage.posts("@owner")
    assert ("404" in broken.text, "working again" in mended.text, model.requests) == (True, True, [])


@slack
async def test_a_gated_message_posts_its_exact_words_when_a_site_goes_down(stage, bot, services, page):
    await stage.command("owner", f'remind #eng every 5 minutes if {page} is down "@here *look* at the site"')
    await checks(bot, 2)
    del services.pages["/status"]
    await checks(bot, 2)
    change(services, "All systems go")
    await checks(bot, 2)
    down, back = stage.posts("eng")
    assert (down.body, down.pinged) == ("@here *look* at the site", {"here"})
    assert ("is back up" in back.body, back.pinged) == (True, set())


@slack
async def test_the_baseline_is_taken_at_once_so_that_a_weekly_watcher_misses_no_first_change(
    stage, bot, services, page
):
    card = await stage.command("owner", f"every Monday at 9am tell #eng when {page} changes")
    assert "Run now" in card.buttons
    await bot.advance()
    change(services, "Database down")
    await bot.advance(days=4, hours=19)
    assert len(stage.posts("eng", "Database down")) == 1


@slack
async def test_a_change_that_went_back_before_a_failed_run_could_tell_it_is_still_told(
    stage, bot, model, services, page
):
    await stage.command("owner", f"prompt every 5 minutes when {page} changes: explain the change")
    await checks(bot)
    change(services, "Database down")
    model.script += [400, 400]
    await checks(bot)
    change(services, "All systems go")
    await checks(bot, 4)
    assert (model.told("user").count("Database down"), model.told("user").count("gone back")) == (1, 1)
    assert (len(model.requests), len(stage.posts("eng"))) == (3, 1)


@slack
@pytest.mark.parametrize("mishap", ["the channel is deleted", "it is paused with the post waiting"])
async def test_a_change_whose_post_never_went_out_is_told_later(stage, bot, services, page, mishap):
    id = id_in(await stage.command("owner", f"tell #support when {page} changes, every 5 minutes"))
    await checks(bot)
    change(services, "Database down")
    stage.delete_channel("support") if "deleted" in mishap else stage.fail_posts("429")
    await checks(bot)
    for typed in (f"pause {id}", f"edit {id} #eng", f"resume {id}"):
        await stage.command("owner", typed)
    await checks(bot, 3)
    assert (stage.posts("support"), len(stage.posts("eng", "Database down"))) == ([], 1)


@slack
async def test_a_run_that_acts_and_then_fails_does_not_act_again_for_the_same_change(stage, bot, model, services, page):
    await bot.configure(services.web, services.mcp)
    await stage.command("owner", f"prompt every 5 minutes (allow tickets) when {page} changes: open a ticket")
    await checks(bot)
    change(services, "Database down")
    model.script += [Call("tickets_open", {"text": "down"}), 400]
    await checks(bot, 3)
    assert (services.tickets, len(model.requests)) == (["down"], 2)
    assert "Database down" in stage.posts("@owner")[0].text


@slack
async def test_one_dead_address_silences_no_other_and_is_reported_once(stage, bot, model, services, page):
    await stage.command("owner", f"prompt every 5 minutes when {page} and {services.url}/gone change: explain")
    await checks(bot)
    for n in range(6):
        change(services, f"News {n}")
        await checks(bot, 2)
    assert (len(stage.posts("eng")), len(model.requests), (await bot.only()).status) == (6, 6, "active")
    (notice,) = stage.posts("@owner")
    assert "/gone answered 404" in notice.text


@slack
async def test_a_change_beside_a_dead_address_is_told_later_if_its_post_failed(stage, bot, services, page):
    request = f"tell #support when {page} and {services.url}/gone change, every 5 minutes"
    id = id_in(await stage.command("owner", request))
    await checks(bot)
    change(services, "Database down")
    stage.delete_channel("support")
    await checks(bot)
    for typed in (f"edit {id} #eng", f"resume {id}"):
        await stage.command("owner", typed)
    await checks(bot, 3)
    assert len(stage.posts("eng", "Database down")) == 1


@slack
async def test_a_change_whose_route_failed_is_not_told_again_while_its_post_waits(stage, bot, services, page):
    await bot.configure(services.web, services.push)
    id = id_in(await stage.command("owner", f"tell #eng when {page} changes, every 5 minutes"))
    await stage.command("owner", f"edit {id} route push phone")
    await checks(bot)
    change(services, "Database down")
    services.push_status = 500
    stage.fail_posts("429", 3)
    await checks(bot, 7)
    assert len(stage.posts("eng", "Database down")) == 1


@slack
async def test_what_it_found_in_private_stays_there_after_a_move(stage, bot, model, services, page):
    id = id_in(await stage.command("owner", f"tell me when salary at {page} is above 200000, every 5 minutes"))
    change(services, "")
    await checks(bot)
    services.pages["/status"] = json.dumps({"salary": 123456})
    await checks(bot)
    await stage.command("owner", f"edit {id} #eng")
    assert "failed" not in (await stage.command("member", f"history {id} all")).text
    theirs = await stage.mention("owner", f"history {id} all")
    assert (theirs.private, "123456" in theirs.text.replace(",", "")) == (True, True)


async def test_a_channel_gate_ignores_the_bot_s_own_posts(stage, bot, model):
    await stage.command("owner", "prompt every 5 minutes in #support when #support has new messages: answer them")
    await checks(bot, 2)
    stage.say("member", "support", "Login is broken", at=bot.now + timedelta(minutes=1))
    await checks(bot, 4)
    assert (len(model.requests), len(stage.posts("support"))) == (1, 1)
    assert "Login is broken" in model.told("user")


@slack
async def test_a_watcher_of_a_private_channel_that_posts_elsewhere_is_confirmed_first(stage, bot):
    assert "Yes, schedule it" in (await stage.command("owner", "tell #eng when #secret has new messages")).buttons


@slack
@pytest.mark.parametrize(
    ("request_", "refusal"),
    [
        ("prompt every hour (when tool search_memory changes): go", "memory"),
        ("prompt every hour (when tool tickets_open text=x changes): go", "read"),
        ("prompt every hour (when script absent): go", "absent"),
        ("prompt in 1 hour when https://example.com changes: go", "repeats"),
        ('remind me every hour (hold) "go"', "no gate"),
        ("tell me when https://example.com changes (budget $5)", "no budget"),
    ],
)
async def test_a_gate_that_cannot_work_is_refused_when_saving(stage, bot, services, request_, refusal):
    await bot.configure(services.mcp)
    assert refusal in (await stage.command("owner", request_)).text.replace("`", "")
    assert await bot.stored() == []


@slack
async def test_a_tool_s_result_wakes_a_watcher_that_pushes(stage, bot, services):
    await bot.configure(services.mcp, services.push)
    await stage.command("owner", "every 5 minutes tell me when tool tickets_count changes (route push phone)")
    await checks(bot, 2)
    services.tickets.append("leak")
    await checks(bot, 2)
    (pushed,) = services.pushed
    assert "Tickets: 1" in pushed
    assert "Tickets: 1" in stage.posts("@owner")[0].body


@slack
async def test_a_script_can_have_a_prompt_s_schedule_say_a_line_with_no_model(stage, bot, model):
    (folder := bot.settings.home / "gates").mkdir(parents=True)
    (folder / "count.py").write_text(
        "import json, sys\nn = (json.load(sys.stdin)['state'] or 0) + 1\n"
        "print(json.dumps({'answer': ['wake', 'say', 'skip', 'wake'][n - 1], 'findings': f'check {n}', 'state': n}))"
    )
    await stage.command("owner", "prompt every 5 minutes when script count: look into it")
    await checks(bot, 3)
    assert [post.body for post in stage.posts("eng")] == ["check 2", "All quiet."]
    assert (len(model.requests), "check 4" in model.told("user")) == (1, True)
    report = (await stage.command("owner", "report")).text
    assert "3 turns saved" in report
    assert "check 2" not in report


@slack
async def test_run_now_goes_ahead_and_a_preview_uses_up_no_change(stage, bot, services, page):
    id = id_in(await stage.command("owner", f"tell #eng when {page} changes, every 5 minutes"))
    await checks(bot)
    await stage.command("owner", f"run {id}")
    await bot.advance()
    assert "No change" in stage.posts("eng")[0].body
    change(services, "Database down")
    await stage.command("owner", f"preview {id}")
    await bot.advance()
    assert (len(stage.posts("@owner", "Database down")), len(stage.posts("eng"))) == (1, 1)
    await checks(bot)
    assert len(stage.posts("eng", "Database down")) == 1


@slack
async def test_a_new_gate_starts_from_a_new_baseline_and_a_restart_does_not(stage, bot, services, page):
    id = id_in(await stage.command("owner", f"tell #eng when {page} changes, every 5 minutes"))
    await checks(bot)
    services.pages["/other"] = "<p>Another page</p>"
    await stage.command("owner", f"edit {id} when {services.url}/other changes")
    await checks(bot)
    services.pages["/other"] = "<p>Changed while it was down</p>"
    await bot.restart(minutes=20)
    await checks(bot)
    assert stage.posts("@owner") == []
    assert [past.run.gate for past in await bot.runs() if past.run.gate] == [
        "baseline",
        "skip",
        "baseline",
        "skip",
        "wake",
    ]
    assert "without its gate" in (await stage.command("owner", f"edit {id} gate none")).text


@slack
async def test_a_model_s_watcher_is_a_draft_and_a_member_s_is_refused(stage, bot, model):
    await stage.command("owner", "conversation on")
    job = {"kind": "message", "when": "every hour", "only_when": "https://example.com/status changes"}
    for person in ("member", "owner"):
        model.script.append(Call("schedule_job", job))
        await bot.hear(stage.dm(person, "keep an eye on our status page", answered=False))
    assert ("Only an owner" in model.told("tool", 1), await bot.stored()) == (True, [])
    await stage.click("owner", await stage.post("@owner", "when https://example.com/status changes"), "Confirm")
    assert (await bot.only()).is_watcher


@on("terminal")
async def test_the_example_watchers_import_export_and_work(stage, bot, model, services):
    await bot.configure(services.web)
    examples = (Path(__file__).parents[1] / "examples" / "watchers.csv").read_text()
    for host in ("https://example.com", "https://www.githubstatus.com", "https://blog.python.org"):
        examples = examples.replace(host, services.url)
    assert "https://" not in examples

    def publish(state, *posts):
        entries = "".join(f"<item><title>{one}</title><link>https://example.com/{one}</link></item>" for one in posts)
        services.pages["/feeds/posts/default"] = (
            f'<rss version="2.0"><channel><title>Blog</title>{entries}</channel></rss>'
        )
        services.pages["/api/v2/status.json"] = json.dumps({"status": {"description": state}})

    await import_into(bot, examples, zone="America/New_York")
    assert (await export_from(bot)).count(f" {services.url}") == 3
    services.pages["/"] = "<p>Up</p>"
    publish("All Systems Operational", "old")
    await bot.advance(hours=18)
    del services.pages["/"]
    publish("Partial Outage", "fresh", "old")
    await bot.advance(days=1)
    assert sorted(("Partial Outage" in post.body, "down" in post.body) for post in stage.posts("incidents")) == [
        (False, True),
        (True, False),
    ]
    assert ("fresh" in model.told("user"), "/old" in model.told("user"), len(model.requests)) == (True, False, 1)


@slack
async def test_a_dead_address_does_not_fail_a_waiting_run_whose_gate_is_then_removed(stage, bot, model, services, page):
    request = f"prompt every 5 minutes (hold) when {page} and {services.url}/gone change: explain"
    id = id_in(await stage.command("owner", request))
    await checks(bot)
    change(services, "Database down")
    await checks(bot)
    assert (await bot.outcomes())[-1] == "waiting"
    await stage.command("owner", f"edit {id} gate none; hold off")
    await bot.advance()
    assert ((await bot.outcomes())[-1], len(stage.posts("eng"))) == ("succeeded", 1)
