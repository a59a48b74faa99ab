"""A new admin finds out what posts in a channel and why one post did not, pauses it all, and takes it over."""

from tests.bot import id_in


async def test_a_new_admin_needs_no_database_and_no_model(stage, bot, model):
    await stage.command("other", "timezone New York")
    digest = id_in(await stage.command("member", 'remind #eng every Monday at 9am "The weekly digest is out"'))
    await stage.command("member", f"edit {digest} late 1 hour")
    standup = id_in(await stage.command("other", 'remind #eng every weekday at 3pm "Standup"'))
    elsewhere = id_in(await stage.command("other", 'remind #support every day at 2pm "Triage"'))
    await bot.restart(days=5)
    await bot.settle()

    listed = (await stage.mention("admin", f"What posts in {stage.tag('eng')}?")).text
    assert [id in listed for id in (digest, standup, elsewhere)] == [True, True, False]

    why = (await stage.mention("admin", "Why didn't Monday's digest go out?")).text
    assert any(all(part in line for part in (digest, "missed", "was not running")) for line in why.splitlines())

    question = await stage.mention("admin", "Pause it all until the 6th.")
    await bot.restart()
    assert "Paused 2 schedules" in (await stage.click("admin", question, "Pause 2")).text

    await stage.remove("member")
    whose = await stage.mention("admin", "Give that person's schedules to me")
    await stage.click("admin", await stage.click("admin", whose, "member"), "Take over")

    before = len(stage.posts("eng"))
    await bot.settle(days=17)  # Thursday 5 March
    assert (len(stage.posts("eng")), bool(stage.posts("support"))) == (before, True)
    await bot.settle(days=1, minutes=40)  # Friday, 3pm
    await bot.settle(hours=65)  # Monday, 9am, once the clocks have changed
    after = stage.posts("eng")[before:]
    assert [post.body for post in after] == ["Standup", "The weekly digest is out"]
    assert ("Scheduled by admin" in after[1].text, model.requests) == (True, [])
