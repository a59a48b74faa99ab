"""Erasing a person's data."""

import asyncio
from datetime import UTC

from sqlalchemy import func, select

from tests.bot import id_in, on
from tests.rows import Rows, shown
from whenbot.cards.administration import audit_card
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.administration import Administration
from whenbot.schedules.audits import Inquiry
from whenbot.store import files, notes, people, remarks, schedules, tables, tasks
from whenbot.store.columns import new_id
from whenbot.store.records import Note, Task


def tables_with(connection, *words):
    """Leaving aside the ids of events, which are the platform's and keep a request from being done twice."""
    rows = {name: str(connection.execute(select(table)).all()) for name, table in tables.metadata.tables.items()}
    del rows["event"]
    return {name for name, text in rows.items() if any(word in text for word in words)}


async def erase(stage, who, whom):
    return await stage.click(who, await stage.command(who, f"erase {whom}"), "Erase")


async def test_nothing_of_theirs_is_left_and_nothing_more_is_sent(stage, bot, model):
    member = stage.ids["member"]
    await stage.command("owner", f"grant {stage.tag('member')}")
    await stage.command("member", "timezone Lisbon")
    await stage.command("member", 'remind #eng every hour "marzipan"')
    prompt = id_in(await stage.command("member", "prompt every hour in #support: talk of marzipan"))
    await bot.hear(stage.dm("member", "what do you know of marzipan?", answered=False))
    kept = {"agent": "default", "platform": stage.platform, "workspace": stage.workspace, "created_at": bot.now}
    kept |= {"schedule_id": "", "id": new_id()}
    await bot.database.write(notes.add, Note(**kept, circle=member, author="", text="marzipan"))
    await bot.database.write(tasks.add, Task(**kept, circle="", author=member, title="x", priority="low", link=""))
    await bot.database.write(files.add, "cake.png", b"marzipan", member, bot.now)
    await bot.advance(hours=1)
    await bot.advance(minutes=59, seconds=59.5)
    model.asked.clear()
    model.script.append(asyncio.Event())
    await stage.command("member", f"run {prompt}")
    await bot.worker.step(bot.now)
    await model.asked.wait()
    spent = await bot.database.read(lambda db: db.scalar(select(func.count()).select_from(tables.charge)))

    assert "Kept" in (await erase(stage, "member", "me")).text
    await bot.advance(hours=2)
    assert await bot.database.read(tables_with, member, "'member'", "marzipan", "Lisbon") == set()
    assert (len(stage.posts("eng")), len(stage.posts("support"))) == (1, 1)
    assert await bot.database.read(lambda db: db.scalar(select(func.count()).select_from(tables.charge))) == spent > 0
    assert "someone erased" in (await stage.command("admin", "audit")).text


@on("slack")
async def test_others_schedules_go_on_without_them_or_end(stage, bot):
    member = stage.tag("member")
    alone = id_in(await stage.command("other", f"remind {member} every hour to file the report"))
    shared = id_in(await stage.command("other", f'remind {member} and #eng every hour "lunch"'))
    await stage.command("other", f"run {alone}")
    await bot.claimer.step(bot.now)
    await erase(stage, "admin", member)
    await stage.command("other", f"undo {alone}")
    await bot.advance(hours=1)
    assert {one.id: one.status for one in await bot.stored()} == {alone: "cancelled", shared: "active"}
    assert (stage.posts("@member"), len(stage.posts("eng")), len(stage.posts("@other", alone))) == ([], 1, 1)
    assert (await bot.outcomes(), await bot.database.read(tables_with, stage.ids["member"])) == (
        ["cancelled", "succeeded"],
        set(),
    )


@on("slack")
async def test_a_block_a_stop_and_the_hour_s_limit_outlast_an_erasure(stage, bot):
    member = stage.ids["member"]
    await stage.command("owner", "conversation on")
    await stage.command("owner", f"prompt every hour for each {stage.tag('team')}: say hello")
    await bot.settle(hours=1)
    await stage.click("member", await stage.post("@member"), "Stop")
    await bot.hear(stage.dm("member", "what is marzipan?", answered=False))
    await stage.command("admin", f"block {stage.tag('member')}")
    await erase(stage, "admin", stage.tag("member"))
    assert await bot.database.read(tables_with, member, "marzipan") == {"workspace", "schedule", "remark"}
    assert await bot.database.read(tables_with, "marzipan") == set()
    assert ((await bot.only()).declined, (await Rows(bot).actor("member")).is_blocked) == ((member,), True)
    assert await bot.database.read(remarks.count_by, "slack", member, bot.now.replace(hour=0)) == 1


@on("discord")
async def test_an_admin_erases_only_in_their_server_and_an_owner_everywhere(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    await bot.database.write(schedules.add, [(await bot.only()).but(workspace="777")])
    for who, whom, why in (("other", "member", "Only an admin"), ("admin", "owner", "Only an owner")):
        assert why in (await stage.command(who, f"erase {stage.tag(whom)}")).text
    await stage.click("admin", await stage.command("admin", "erase @member"), "Never mind")
    assert len(await bot.stored()) == 2
    await erase(stage, "admin", "@member")
    assert (await bot.only()).workspace == "777"
    assert (await bot.database.read(people.profile, "discord", stage.ids["member"])).zone
    await erase(stage, "owner", stage.tag("member"))
    assert await bot.database.read(tables_with, stage.ids["member"]) == set()


async def test_an_admin_cannot_erase_themselves_even_from_a_dm(stage, bot):
    await stage.command("admin", 'remind #eng every hour "tick"')
    for ask in (stage.command, stage.dm):
        assert "Only an owner of this bot can erase an admin" in (await ask("admin", "erase me")).text
    await erase(stage, "owner", stage.tag("admin"))
    assert await bot.stored() == []


@on("discord")
async def test_a_server_that_the_bot_has_left_does_not_keep_anyone_from_erasing_themselves(stage, bot):
    await Rows(bot).schedule("message", "member", workspace="777")
    await erase(stage, "member", "me")
    assert await bot.stored() == []
    trail = shown(audit_card(await Administration(bot.operations).audits.read(OPERATOR, Inquiry()), UTC, bot.now))
    assert "someone erased a person's data" in trail


async def test_someone_who_is_blocked_can_erase_themselves_and_nobody_else(stage, bot):
    for who in ("member", "other"):
        await stage.command(who, f'remind #eng every hour "{who}"')
    await stage.command("admin", f"block {stage.tag('member')}")
    for whom in (stage.tag("other"), "other's data"):
        assert "blocked you" in (await stage.command("member", f"erase {whom}")).text
    await erase(stage, "member", "me")
    assert (await bot.only()).author == stage.ids["other"]
    assert "blocked you" in (await stage.command("member", "list")).text
