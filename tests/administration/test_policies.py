"""Grants, blocks and the rules of a workspace."""

import asyncio
from dataclasses import replace

import pytest

from tests.bot import id_in, on
from tests.rows import Rows
from whenbot.config.errors import NotAllowed
from whenbot.schedules import rights
from whenbot.schedules.actors import Agency
from whenbot.schedules.administration import Administration
from whenbot.schedules.audits import Inquiry
from whenbot.schedules.rights import Act
from whenbot.store import entries
from whenbot.store.finding import Filter


async def test_revoking_a_grant_pauses_prompts_and_stops_the_one_that_is_running(stage, bot, model):
    member = stage.tag("member")
    assert "Only an owner" in (await stage.command("admin", f"grant {member}")).text
    await stage.command("owner", f"grant {member}")
    prompt = id_in(await stage.command("member", "prompt every hour in #eng: say hello"))
    await stage.command("member", 'remind #support every day at 9am "tick"')
    model.script.append(asyncio.Event())
    await stage.command("member", f"run {prompt}")
    await bot.worker.step(bot.now)
    await model.asked.wait()
    assert "I paused 1 schedule" in (await stage.command("owner", f"revoke {member}")).text
    await bot.advance()
    assert {one.kind: one.reason for one in await bot.stored()} == {"message": "", "prompt": rights.NO_LONGER_OWNER}
    assert (await bot.outcomes(), stage.posts("eng"), len(stage.posts("@member"))) == (["cancelled"], [], 1)


async def test_a_block_stops_everything_of_theirs_at_once_until_it_is_lifted(stage, bot):
    member = stage.tag("member")
    await stage.command("member", 'remind #eng every hour "spam"')
    timed = id_in(await stage.command("member", 'remind #support every hour "more spam"'))
    await stage.command("member", f"pause {timed} for 90 minutes")
    await stage.command("admin", f"block {member}")
    assert {(one.status, one.resume_at) for one in await bot.stored()} == {("paused", None)}
    assert "blocked you" in (await stage.command("member", "resume all")).text
    assert "nothing to resume" in (await stage.command("admin", "resume all")).text
    await stage.command("admin", f"unblock {member}")
    assert "Resume 2" in (await stage.command("member", "resume all")).buttons


@on("slack")
async def test_nobody_blocks_an_owner_and_only_an_owner_an_admin(stage, bot):
    stage.slack.user("other")["is_admin"] = True
    for who, whom, answer in (
        ("member", "guest", "Only an admin"),
        ("admin", "owner", "Nobody can"),
        ("admin", "other", "Only an owner"),
        ("owner", "other", "can no longer use me"),
    ):
        assert answer in (await stage.command(who, f"block {stage.tag(whom)}")).text
    assert "Only an owner" in (await stage.command("admin", f"unblock {stage.tag('other')}")).text
    assert (await Rows(bot).actor("admin")).policy.blocked == (stage.ids["other"],)


async def test_protecting_a_channel_pauses_what_members_have_there(stage, bot):
    for who in ("member", "admin"):
        await stage.command(who, f'remind #eng every hour "from {who}"')
    await stage.command("admin", "protect #eng")
    await bot.advance(hours=1)
    assert [post.body for post in stage.posts("eng")] == ["from admin"]
    await stage.command("admin", f"unprotect {stage.tag('eng')}")
    assert "Scheduled" in (await stage.command("member", 'remind #eng in 1 hour "again"')).text


async def test_an_allowed_role_may_schedule_on_discord_until_it_is_disallowed(stage, bot):
    answer = await stage.command("admin", f"allow role {stage.tag('team')}")
    if stage.platform == "slack":
        assert "Roles are for Discord" in answer.text
        return
    stage.world.members[stage.ids["guest"]]["roles"].append(stage.ids["team"])
    await stage.command("guest", 'remind #eng every hour "tick"')
    await stage.command("admin", f"disallow role {stage.tag('team')}")
    await bot.advance(minutes=1)
    assert "Only a moderator" in (await bot.only()).reason


async def test_an_admin_lowers_a_quota_and_only_an_owner_raises_it(stage, bot):
    lowest = "guest" if stage.platform == "discord" else "member"  # whom each platform calls members
    assert "Only an owner" in (await stage.command("admin", "quota members 5,000")).text
    assert "5,000" in (await stage.command("owner", "quota members 5000")).text
    await stage.command("admin", "quota members 0")
    assert "the limit" in (await stage.command(lowest, "remind me in 1 hour to stretch")).text
    await stage.command("admin", "quota members default")
    assert "Scheduled" in (await stage.command(lowest, "remind me in 1 hour to stretch")).text


async def test_one_card_shows_the_settings_and_the_trail_has_each_change(stage, bot):
    changes = ("holidays Germany", "log #support", "protect #secret", f"block {stage.tag('guest')}", "quota admins 77")
    for typed in changes:
        await stage.command("owner", typed)
    card, trail = [(await stage.command("admin", typed)).text for typed in ("admin", "audit")]
    for text in (card, trail):
        assert all(part in text for part in ("Germany", "a private channel", "77"))
        assert "secret" not in text and stage.ids["secret"] not in text
    assert len(await bot.database.read(entries.listed, {"deed": "set"}, "", 0, None)) == len(changes)
    for typed in ("admin", "holidays off", "log off", "protect #eng", "quota members 1", "audit"):
        assert "Only an admin" in (await stage.command("member", typed)).text


@on("slack")
@pytest.mark.parametrize("agency", [Agency.CONVERSATION, Agency.UNATTENDED])
async def test_no_model_can_administer(stage, bot, agency):
    id = id_in(await stage.command("member", 'remind #eng every hour "tick"'))
    model, now = replace(await Rows(bot).actor("owner"), agency=agency), bot.now
    admin, member = Administration(bot.operations), stage.ids["member"]
    for attempt in (
        admin.bulk.plan(model, Act.PAUSE, Filter()),
        admin.bulk.pause(model, [id], now),
        admin.bulk.resume(model, [id], now),
        admin.transfers.of_one(model, id, model.id, now),
        admin.people.grant(model, "slack", member, now),
        admin.people.block(model, member, now),
        admin.policies.set_log(model, "#eng", now),
        admin.policies.set_holidays(model, None, now),
        admin.audits.read(model, Inquiry()),
        admin.erasure.erase(model, "slack", member, now),
    ):
        with pytest.raises(NotAllowed):
            await attempt


@on("slack")
async def test_a_grant_opens_nobody_else_s_dm(stage, bot):
    await stage.command("owner", f"grant {stage.tag('member')}")
    for place in (f"in {stage.tag('other')}", f"for each of {stage.tag('other')}"):
        refusal = await stage.command("member", f"prompt every hour {place}: sum up our conversation")
        assert "someone else's DM" in refusal.text
    assert "Scheduled" in (await stage.dm("member", "prompt every hour: sum up our conversation")).text
