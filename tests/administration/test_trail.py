"""The log channel, and the audit trail."""

import asyncio
from datetime import UTC

from tests.bot import id_in, on
from tests.rows import Rows, shown
from whenbot.cards import administration, finding, transfers
from whenbot.engine.reporter import GATHERS_FOR, Reporter
from whenbot.platforms.directory import Role
from whenbot.schedules import pauses
from whenbot.schedules.actors import Actor
from whenbot.schedules.audits import Audit
from whenbot.schedules.policies import Overview
from whenbot.schedules.tally import Tally
from whenbot.schedules.transfers import Offer, Prospect
from whenbot.schedules.views import Page, View
from whenbot.store import schedules
from whenbot.store.finding import Filter
from whenbot.store.records import Entry, Place
from whenbot.store.states import Kind, Status
from whenbot.store.workspaces import Policy


async def test_the_log_names_only_what_it_may_see_and_pings_nobody(stage, bot):
    await stage.command("admin", "log #support")
    await stage.command("admin", f'remind #eng every hour "@here {stage.tag("other")} standup"')
    private = id_in(await stage.command("member", 'remind #secret every hour "the merger"'))
    own = id_in(await stage.command("member", "remind me every hour to see the doctor"))
    await stage.command("member", f"pause {own}")
    await bot.database.write(pauses.pause, None, private, bot.now, "I can't find #secret.")
    await bot.advance(minutes=1)
    public, *hidden = posts = stage.posts("support")
    assert ("standup" in public.text, [private in post.text for post in hidden]) == (True, [True, True])
    assert not any(word in post.text for post in posts for word in ("merger", "secret", stage.ids["secret"], own))
    assert not any(post.pinged for post in posts)


async def test_take_over_in_the_log_checks_who_clicks_and_answers_privately(stage, bot):
    await stage.command("admin", "log #support")
    await stage.command("member", 'remind #eng every hour "standup"')
    await bot.advance(minutes=1)
    (post,) = stage.posts("support")
    refusal, question = [await stage.click(who, post, "Take over") for who in ("other", "admin")]
    assert ("Only an admin" in refusal.text, refusal.private, question.private) == (True, True, True)
    await stage.click("admin", question, "Take over")
    assert ((await bot.only()).author, post.updates) == (stage.ids["admin"], 0)


@on("slack")
async def test_a_flood_is_one_post_however_many_processes_look(stage, bot):
    await stage.command("member", 'remind #eng every hour "tick"')
    await bot.database.write(schedules.add, [await bot.only()] * 29)
    await stage.command("admin", "log #support")
    await stage.click("admin", await stage.command("admin", "pause all"), "Pause 30")
    reporters = [Reporter(bot.database, "slack") for _ in range(2)]
    assert await reporters[0].step(bot.now) == bot.now + GATHERS_FOR
    await asyncio.gather(*(one.step(bot.now + GATHERS_FOR) for one in reporters))
    await bot.advance(minutes=1)
    assert ["30 pauses" in post.text for post in stage.posts("support")] == [True]
    assert await reporters[0].step(bot.now) is None


@on("slack")
async def test_a_failed_run_is_logged(stage, bot, model):
    id = id_in(await stage.command("owner", "prompt every hour in #eng: say hello"))
    await stage.command("admin", "log #support")
    model.otherwise = 400
    await bot.advance(hours=1)
    await bot.advance(minutes=1)
    assert [id in post.text and "failed" in post.text for post in stage.posts("support")] == [True]


@on("slack")
async def test_the_trail_hides_a_reason_that_may_name_a_private_channel(stage, bot):
    id = id_in(await stage.command("member", 'remind #secret every hour "tick"'))
    await bot.database.write(pauses.pause, None, id, bot.now, "The author left #secret.")
    assert "left #secret" in (await stage.command("member", f"audit {id}")).text
    for _ in ("while it is private", "and once it has moved"):
        text = (await stage.command("admin", "audit")).text
        assert ("paused" in text, "secret" in text) == (True, False)
        await stage.command("member", f"edit {id} #eng")
    assert "Only an admin" in (await stage.command("other", f"audit {id}")).text


@on("slack")
async def test_the_trail_is_paged_and_can_be_of_one_person(stage, bot):
    id = id_in(await stage.command("member", 'remind #eng every hour "tick"'))
    for act in ("pause", "resume") * 5:
        await stage.command("admin", f"{act} {id}")
    first = await stage.command("admin", "audit")
    assert "created" not in first.text
    assert "created" in (await stage.click("admin", first, "Older")).text
    theirs = (await stage.command("admin", f"audit {stage.tag('member')}")).text
    assert ("created" in theirs, "paused" in theirs) == (True, False)


@on("slack")
async def test_cards_fit_with_the_longest_names(stage, bot):
    long, ids = "w" * 100, tuple(str(10**18 + n) for n in range(500))
    places = tuple(Place(platform="slack", id=id, name=long) for id in ids[:10])
    rule = "every Monday, Tuesday and Thursday at 9:15am, 1:45pm and 6:30pm except German public holidays"
    one = (await Rows(bot).schedule("routine", when=rule, name=long[:60])).but(targets=places, next_slot=bot.now)
    actor = Actor("discord", "1", "2", long, Role.ADMIN)
    filter = Filter("", ids[0], ids[1], tuple(Kind), tuple(Status)[:3], (long,))
    tally = Tally(left={f"{n}{long * 4}": [one.id] * 9 for n in range(9)})
    entry = Entry.stored(
        {"schedule_id": one.id, "person_name": long, "deed": "failed", "detail": long * 9, "at": bot.now}
    )
    policy = Policy(holidays="GB", roles=ids, protected=ids, blocked=ids, log_channel=ids[0])
    offer = Offer("slack", "1", "2", "2", {}, False)
    for card in (
        finding.found_card(actor, Page((View(one),) * finding.PAGE_SIZE, 2, 3, 20), filter, bot.now, "f" * 21),
        transfers.offer_card(Prospect(offer, (one,) * 20, tally, long, long), "f" * 21, bot.now),
        administration.audit_card(Audit((entry,) * administration.AUDIT_SIZE, True), UTC, bot.now, "f" * 21, 2),
        administration.settings_card(Overview("discord", policy, frozenset(ids), ids)),
    ):
        assert len(shown(card)) <= 3_000, card.title
        assert all(len(button.action) <= 80 for button in card.buttons)


@on("slack")
async def test_the_recipient_of_a_private_schedule_is_named_only_to_those_who_can_read_it(stage, bot):
    other = stage.tag("other")
    alone = id_in(await stage.command("member", f'remind {other} every hour "psst"'))
    shared = id_in(await stage.command("member", f'remind {other} and {stage.tag("guest")} every hour "hush"'))
    await stage.command("admin", "log #support")
    await bot.advance(hours=1)
    await stage.command("other", f"pause {alone}")
    await bot.advance(minutes=1)
    for text in ("psst", "hush"):
        await stage.click("other", await stage.post("@other", text), "Stop")
    log, trail = (await stage.post("support")).text, (await stage.command("admin", "audit")).text
    assert ("its recipient paused this" in log, trail.count("its recipient")) == (True, 3)
    assert not any(name in log + trail for name in ("other", stage.ids["other"]))
    assert "no changes to show" in (await stage.command("admin", f"audit {other}")).text
    for id in (alone, shared):
        assert "@other" in (await stage.command("member", f"audit {id}")).text
