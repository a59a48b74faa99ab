"""One prompt for each of several people, and what becomes of their replies."""

import re

import pytest

from tests.bot import id_in, on
from tests.exchange import export_from, import_into
from tests.stages.model import Call

slack = on("slack")


async def test_a_group_is_counted_out_at_each_run_and_a_person_can_leave(stage, bot, model):
    await stage.command("owner", f"prompt every hour for each {stage.tag('team')}: cheer them up")
    await bot.settle(hours=1)
    assert "no more of these" in (await stage.click("member", await stage.post("@member"), "Stop")).text
    await bot.settle(hours=1)
    assert (len(stage.posts("@member")), len(stage.posts("@other")), len(model.requests)) == (1, 2, 3)
    assert "Failed" not in stage.posts("@owner")[-1].text
    assert (await bot.only()).status == "active"


async def test_one_person_s_trouble_is_in_the_summary_and_stops_nobody_else(stage, bot, model):
    await stage.command("owner", f"prompt every hour for each of {stage.tag('member')} and {stage.tag('other')}: cheer")
    await stage.remove("other")
    await bot.settle(hours=1)
    (summary,) = stage.posts("@owner")
    assert "Done for member" in summary.text
    assert re.search("Failed for .+ I can't find that person", summary.text)
    assert (len(model.requests), (await bot.only()).status, (await bot.only()).failures) == (1, "active", 0)


@slack
async def test_a_failure_for_everyone_is_one_failure_of_the_schedule(stage, bot, model):
    model.otherwise = 401
    await stage.command("owner", f"prompt every hour for each {stage.tag('team')}: cheer them up")
    await bot.settle(hours=1)
    await bot.settle(hours=1)
    (notice,) = stage.posts("@owner")
    assert ("refused the key" in notice.text, (await bot.only()).failures) == (True, 2)


@slack
async def test_one_person_s_notes_are_not_another_s(stage, bot, model):
    await stage.command("owner", f"prompt every hour for each {stage.tag('team')}: /clear coach them")

    def coach(request):
        name = "member" if "with member" in request["messages"][0]["content"] else "other"
        calls = [Call("save_to_memory", {"text": f"{name} is shy"}), Call("search_memory", {"query": "shy"})]
        return request["messages"][-1]["content"] if request["messages"][-1]["role"] == "tool" else calls

    model.otherwise = coach
    await bot.settle(hours=1)
    await bot.settle(hours=1)
    assert "member is shy" in stage.posts("@member")[-1].body
    assert "other" not in stage.posts("@member")[-1].body


@slack
@pytest.mark.parametrize(
    ("request_", "refusal"),
    [
        ("in #eng for each {team}", "you get the summary"),
        ("(for each of {robot})", "bots"),
        ("(for each {team}; may message {member})", "only to that person"),
        ("(for each {team}; replies answered)", "conversation on"),
    ],
)
async def test_what_does_not_fit_is_refused(stage, bot, request_, refusal):
    written = request_.format_map({name: stage.tag(name) for name in ("team", "robot", "member")})
    assert refusal in (await stage.command("owner", f"prompt every hour {written}: cheer")).text
    assert await bot.stored() == []


async def test_replies_can_be_answered_or_ignored(stage, bot, model):
    await stage.command("owner", "conversation on")
    each = f"for each of {stage.tag('member')}; replies answered"
    id = id_in(await stage.command("owner", f"prompt every hour ({each}): set a quiz"))
    model.script += ["What is the past of go?", "Right!"]
    await bot.settle(hours=1)
    await bot.hear(stage.dm("member", "went", answered=False))
    assert (model.told("assistant"), stage.posts("@member")[-1].body) == ("What is the past of go?", "Right!")
    assert "set a quiz" not in str(model.requests[-1])
    await stage.command("owner", f"edit {id} replies ignored")
    await bot.settle(hours=1)
    assert "Replies are not read" in stage.posts("@member")[-1].text
    before = len(stage.seen), len(model.requests)
    await bot.hear(stage.reply("member", stage.posts("@member")[-1], "went"))
    assert (len(stage.seen), len(model.requests)) == before
    assert "not read" in (await stage.dm("member", "went")).text


async def test_what_a_person_meant_for_the_bot_is_never_passed_on(stage, bot):
    await stage.command("owner", f"prompt every day at 3pm for each {stage.tag('team')}: cheer them up")
    await bot.settle(hours=1)
    assert "Scheduled" in (await stage.dm("member", 'send me tomorrow at 9am "take the pills"')).text
    for text in (
        "send me the pills sometime",
        "cancel my pills",
        "timezone Pillsland",
        "move my pills reminder to 10am",
    ):
        assert "passed" not in (await stage.dm("member", text)).text
    assert "passed that on" in (await stage.dm("member", "I get up at 7")).text
    await stage.click("member", await stage.post("@member"), "Stop")
    assert "can't find a time" in (await stage.dm("member", "pills")).text
    await bot.advance()
    assert "pills" not in str(stage.posts("@owner")).lower()


@slack
async def test_the_summary_comes_though_nothing_was_approved_or_it_was_paused_and_can_be_asked_about(stage, bot, model):
    id = id_in(await stage.command("owner", f"prompt every day at 3pm (for each {stage.tag('team')}; hold): cheer"))
    await bot.settle(minutes=40)
    await bot.settle(hours=1)
    assert "Nobody approved" in (await stage.post("@owner", "ran for 2 people")).text
    await bot.settle(hours=23)
    await stage.command("owner", f"pause {id}")
    await bot.settle()
    summary = await stage.post("@owner", "Cancelled for member, other")
    await bot.hear(stage.reply("owner", summary, "why was that?"))
    assert "Cancelled for" in model.told("assistant")


async def test_it_goes_on_as_it_was_after_export_and_import(stage, bot):
    id = id_in(await stage.command("owner", f"prompt every hour for each {stage.tag('team')}: cheer them up"))
    await bot.settle(hours=1)
    await stage.click("member", await stage.post("@member"), "Stop")
    exported = await export_from(bot)
    await stage.command("owner", f"cancel {id}")
    await import_into(bot, exported)
    await bot.settle(hours=1)
    assert (len(stage.posts("@member")), len(stage.posts("@other"))) == (1, 2)
