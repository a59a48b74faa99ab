"""Pausing and resuming many schedules at once."""

from datetime import timedelta

from sqlalchemy import event

from tests.bot import id_in, on
from tests.rows import Rows
from whenbot.schedules import bulk, pauses
from whenbot.store import entries, schedules


async def statuses(bot):
    return {one.id: one.status for one in await bot.stored()}


async def test_only_the_set_that_was_confirmed_is_paused(stage, bot):
    ids = [id_in(await stage.command("member", f'remind #eng every hour "{text}"')) for text in ("tick", "tock")]
    own = id_in(await stage.command("member", "remind me every hour to take the tablets"))
    question = await stage.mention("admin", "pause all")
    assert ("Pause 2 schedules?" in question.text, question.private) == (True, True)
    assert set((await statuses(bot)).values()) == {"active"}
    later = id_in(await stage.command("other", 'remind #eng every hour "later"'))
    await stage.command("member", f"cancel {ids[1]}")
    report = (await stage.click("admin", question, "Pause 2")).text
    assert ("Paused 1 schedule" in report, "I left 1" in report, "was cancelled" in report) == (True, True, True)
    assert await statuses(bot) == {ids[0]: "paused", ids[1]: "cancelled", own: "active", later: "active"}


@on("slack")
async def test_rights_are_checked_for_each_at_the_click(stage, bot):
    theirs = id_in(await stage.command("member", 'remind #eng every hour "tick"'))
    own = id_in(await stage.command("admin", 'remind #eng every hour "tock"'))
    question = await stage.command("admin", "pause everything in #eng")
    stage.slack.user("admin")["is_admin"] = False
    assert "or an admin can pause it" in (await stage.click("admin", question, "Pause 2")).text
    assert await statuses(bot) == {theirs: "active", own: "paused"}


@on("slack")
async def test_them_is_the_list_that_was_just_shown(stage, bot):
    for where in ("eng", "support", "support"):
        await Rows(bot).schedule("message", "member", where)
    await stage.command("admin", "list #eng")
    assert "Pause 1 schedule?" in (await stage.command("admin", "pause them")).text
    await stage.command("admin", "list")
    assert "Pause 3 schedules?" in (await stage.command("admin", "pause them")).text
    await stage.command("admin", "list #support")
    bot.now += timedelta(hours=1)
    assert "Pause 3 schedules?" in (await stage.command("admin", "pause all of them for 2 days")).text


@on("slack")
async def test_an_unclear_end_is_chosen_with_the_confirmation(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    question = await stage.command("member", "pause mine until tomorrow at 7")
    await stage.click("member", question, "Pause until Thu 12 Feb, 7pm")
    assert f"{(await bot.only()).resume_at:%d %H:%M}" == "13 00:00"


@on("slack")
async def test_resuming_all_leaves_what_whenbot_paused_and_what_the_admin_could_not_resume(stage, bot):
    plain, broken, private = [
        id_in(await stage.command("member", f'remind #{where} every hour "tick"'))
        for where in ("eng", "support", "secret")
    ]
    prompt = id_in(await stage.command("owner", "prompt every hour in #eng: say hello"))
    await bot.database.write(pauses.pause, None, broken, bot.now, "It keeps failing.")
    question = await stage.command("admin", "pause all")
    assert "could not resume 2 of them" in question.text
    await stage.click("admin", question, "Pause 3")
    await bot.advance(hours=5, minutes=30)
    question = await stage.command("admin", "resume all")
    assert all(why in question.text for why in ("I paused it myself", "Only an owner", "you can't read"))
    await stage.click("admin", question, "Resume 1")
    await bot.advance(minutes=1)
    assert await statuses(bot) == {plain: "active", broken: "paused", private: "paused", prompt: "paused"}
    assert stage.posts("eng") == []


@on("slack")
async def test_a_pause_takes_back_a_post_that_was_claimed_ahead(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    await bot.advance(minutes=59, seconds=59.5)
    await stage.click("admin", await stage.command("admin", f"pause {stage.tag('member')}'s"), "Pause 1")
    await bot.advance(seconds=5)
    assert ((await bot.only()).status, stage.posts("eng")) == ("paused", [])


@on("slack")
async def test_hundreds_are_paused_in_few_statements_and_resumed_with_few_requests(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    await bot.database.write(schedules.add, [await bot.only()] * 199)
    question, statements = await stage.command("admin", "pause all until Monday"), []
    event.listen(bot.database._connection, "before_cursor_execute", lambda *call: statements.append(call[2]))
    await stage.click("admin", question, "Pause 200")
    assert 0 < len(statements) < 40
    assert len({(one.status, one.next_slot, one.paused_at, one.resume_at) for one in await bot.stored()}) == 1
    noted = await bot.database.read(entries.listed, {"deed": "paused"}, stage.ids["admin"], 0, None)
    assert {one.schedule_id for one in noted} == set(await statuses(bot))
    before = len(stage.server.called("users.info"))
    await stage.click("admin", await stage.command("admin", "resume them"), "Resume 200")
    assert set((await statuses(bot)).values()) == {"active"}
    assert len(stage.server.called("users.info")) - before < 10


@on("slack")
async def test_after_a_bulk_pause_them_is_just_what_it_paused(stage, bot):
    live, draft = [id_in(await stage.command("admin", f'remind #eng every hour "{text}"')) for text in ("a", "b")]
    await stage.command("admin", f"pause {draft}")
    await stage.click("admin", await stage.command("admin", "pause all in #eng"), "Pause 1")
    await stage.click("admin", await stage.command("admin", "resume them"), "Never mind")
    await stage.click("admin", await stage.command("admin", "resume them"), "Resume 1")
    assert await statuses(bot) == {live: "active", draft: "paused"}
    await stage.command("admin", "list")
    await stage.click("admin", await stage.command("admin", "resume them"), "Resume 1")
    assert await statuses(bot) == {live: "active", draft: "active"}


@on("slack")
async def test_resuming_all_counts_and_leaves_people_s_own_pauses_and_copies(stage, bot):
    mine, owners, theirs, later = [
        id_in(await stage.command("member", f'remind #eng every hour "{text}"')) for text in "abcd"
    ]
    for who, id in (("admin", mine), ("owner", owners), ("member", theirs), ("admin", later)):
        await stage.command(who, f"pause {id}")
    copy = id_in(await stage.command("admin", f"duplicate {mine}"))
    question = await stage.command("admin", "resume all")
    text = question.text.replace("*", "").replace("`", "")
    assert "Someone else paused 1 of them" in text
    assert f"I would leave 1 ({theirs}): Someone else paused it" in text
    assert f"I would leave 1 ({copy}): It has never been started" in text
    for act in ("resume", "pause"):
        await stage.command("member", f"{act} {later}")
    await stage.click("admin", question, "Resume 3")
    assert {id for id, status in (await statuses(bot)).items() if status == "active"} == {mine, owners}
    assert "Resume 2 schedules?" in (await stage.command("member", "resume all")).text


@on("slack")
async def test_my_reminders_are_not_my_channel_posts(stage, bot):
    post = id_in(await stage.command("member", 'remind #eng every hour "lunch"'))
    own = id_in(await stage.command("member", "remind me every hour to eat"))
    question = await stage.command("member", "pause my reminders")
    assert "Your messages to yourself." in question.text
    await stage.click("member", question, "Pause 1")
    assert await statuses(bot) == {post: "active", own: "paused"}
    assert post in (await stage.command("member", "list my reminders in #eng")).text


async def test_resuming_all_leaves_the_schedules_of_someone_who_has_left_meanwhile(stage, bot):
    gone, kept = [id_in(await stage.command(who, f'remind #eng every hour "{who}"')) for who in ("member", "other")]
    await stage.click("admin", await stage.command("admin", "pause all"), "Pause 2")
    await stage.remove("member")
    report = await stage.click("admin", await stage.command("admin", "resume all"), "Resume 2")
    assert await statuses(bot) == {gone: "paused", kept: "active"}
    assert "no longer in the workspace" in report.text


@on("slack")
async def test_resuming_all_does_not_reopen_a_channel_that_was_protected_meanwhile(stage, bot):
    shut, kept = [id_in(await stage.command("member", f'remind #{to} every hour "tick"')) for to in ("eng", "support")]
    await stage.click("member", await stage.command("member", "pause all"), "Pause 2")
    await stage.command("admin", "protect #eng")
    await stage.click("member", await stage.command("member", "resume all"), "Resume 2")
    assert await statuses(bot) == {shut: "paused", kept: "active"}


@on("slack")
async def test_what_the_platform_cannot_vouch_for_is_resumed_and_checked_later(stage, bot):
    for where in ("eng", "support"):
        await stage.command("member", f'remind #{where} every hour "tick"')
    await stage.click("member", await stage.command("member", "pause all"), "Pause 2")
    question = await stage.command("member", "resume all")
    stage.server.spoil("conversations.info", "429:60")
    await stage.click("member", question, "Resume 2")
    assert [(one.status, one.checked_at) for one in await bot.stored()] == [("active", None)] * 2


async def paused_in_many_channels(stage, authors):
    """One message in a channel of its own for each name. Gives their ids, and the question about resuming them."""
    ids = []
    for number, author in enumerate(authors):
        stage.slack.add_channel(f"room{number}", ["admin", author, "whenbot"])
        ids.append(id_in(await stage.command(author, f'remind <#{stage.ids[f"room{number}"]}> every hour "tick"')))
    await stage.click("admin", await stage.command("admin", "pause all"), f"Pause {len(ids)}")
    return ids, await stage.command("admin", "resume all")


@on("slack")
async def test_resuming_in_many_channels_checks_a_few_and_leaves_the_rest_to_the_auditor(stage, bot):
    _, question = await paused_in_many_channels(stage, ["member"] * 25)
    before = {method: len(stage.server.called(method)) for method in ("users.info", "conversations.info")}
    await stage.click("admin", question, "Resume 25")
    assert all(len(stage.server.called(method)) - count <= 18 for method, count in before.items())
    resumed = await bot.stored()
    assert ({one.status for one in resumed}, sum(one.checked_at is None for one in resumed)) == ({"active"}, 10)


@on("slack")
async def test_someone_who_has_left_is_caught_after_the_checks_of_places_have_run_out(stage, bot, monkeypatch):
    monkeypatch.setattr(bulk, "_MOST_PLACES", 2)
    ids, question = await paused_in_many_channels(stage, ["other"] * 4 + ["member"] * 3)
    await stage.remove("member")
    await stage.click("admin", question, "Resume 7")
    assert await statuses(bot) == dict(zip(ids, ["active"] * 4 + ["paused"] * 3, strict=True))


@on("slack")
async def test_authors_beyond_the_limit_are_left_to_the_auditor(stage, bot, monkeypatch):
    monkeypatch.setattr(bulk, "_MOST_AUTHORS", 1)
    ids, question = await paused_in_many_channels(stage, ["member", "other", "other"])
    await stage.click("admin", question, "Resume 3")
    assert [(one.id, one.status) for one in await bot.stored() if not one.checked_at] == [(ids[0], "active")]
