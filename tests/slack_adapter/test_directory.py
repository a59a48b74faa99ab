from dataclasses import replace

import pytest

from whenbot.platforms.directory import Person, Role
from whenbot.platforms.mentions import mentions_in
from whenbot.platforms.posts import Fault, PlatformError


async def test_roles_come_from_the_profile(stage, bot):
    names = ("admin", "member", "guest", "outsider", "robot")
    people = [await bot.adapter.person(stage.workspace, stage.ids[name]) for name in names]
    assert [person.role for person in people] == [Role.ADMIN, Role.MEMBER, Role.GUEST, Role.OUTSIDER, Role.OUTSIDER]
    assert people[1] == Person(
        stage.ids["member"], "member", Role.MEMBER, zone="America/New_York", workspace=stage.workspace
    )


async def test_a_grid_member_from_a_sister_workspace_is_a_member(stage, bot):
    stage.slack.user("outsider")["enterprise_user"] = {"teams": ["T0ELSEWHERE", stage.workspace]}
    assert (await bot.adapter.person("", stage.ids["outsider"])).role is Role.MEMBER


async def test_no_answer_is_an_error_but_a_short_rate_limit_is_waited_out(stage, bot):
    stage.server.spoil("users.info", "429:0.01")
    assert await bot.adapter.person("", stage.ids["member"])
    for how in ("429:60", "500"):
        stage.server.spoil("users.info", how)
        with pytest.raises(PlatformError) as raised:
            await bot.adapter.person("", stage.ids["member"])
        assert raised.value.fault is Fault.RETRY


async def test_a_name_is_found_on_a_later_page_and_follows_a_renaming(stage, bot):
    found = await bot.adapter.channel(stage.workspace, "#Secret")
    assert (found.id, found.private) == (stage.ids["secret"], True)
    assert (await bot.adapter.channel(stage.workspace, "#general")).protected
    assert len(stage.server.called("conversations.list")) == 2
    stage.slack.channel("secret").name, stage.slack.channel("support").name = "old", "secret"
    assert (await bot.adapter.channel(stage.workspace, "#secret")).id == stage.ids["support"]


async def test_what_the_bot_cannot_see_in_that_workspace_is_not_found(stage, bot):
    asked = [(stage.workspace, "#uninvited"), ("", stage.ids["uninvited"]), ("", "eng"), ("T0OTHER", stage.ids["eng"])]
    assert [await bot.adapter.channel(*question) for question in asked] == [None] * 4


async def test_a_name_is_found_without_a_workspace(stage, bot):
    assert await bot.adapter.channel("", "#eng") == await bot.channel("eng")
    assert await bot.adapter.channel("", "#uninvited") is None


async def test_a_link_to_a_message_or_to_a_reply_names_its_thread(stage, bot):
    thread = stage.say("member", "eng", "a question")
    archive = "https://stage.slack.com/archives/C0ENG"
    for link in (f"{archive}/p{thread.replace('.', '')}", f"{archive}/p1804773600000100?thread_ts={thread}&cid=C0ENG"):
        channel = await bot.adapter.channel(stage.workspace, link)
        await bot.adapter.prepare_to_post(channel)
        assert channel.thread == thread
    with pytest.raises(PlatformError, match="can't find that thread"):
        await bot.adapter.prepare_to_post(await bot.adapter.channel(stage.workspace, f"{archive}/p1804773600000100"))


@pytest.mark.parametrize(
    ("person", "channel", "reads", "posts"),
    [
        ("other", "lobby", True, True),
        ("guest", "lobby", False, False),
        ("guest", "eng", True, True),
        ("member", "secret", True, True),
        ("admin", "secret", False, False),
        ("outsider", "eng", False, False),
        ("admin", "old", True, False),
        ("member", "news", True, False),
    ],
)
async def test_access_follows_slacks_rules(stage, bot, person, channel, reads, posts):
    stage.slack.add_channel("lobby", [])
    stage.slack.add_channel("old", ["admin"], is_archived=True)
    stage.slack.add_channel("news", ["member"], is_read_only=True)
    access = await bot.adapter.access(await bot.channel(channel), stage.ids[person])
    assert (access.reads, access.posts) == (reads, posts)


async def test_only_an_admin_pings_everybody_and_rights_are_never_remembered(stage, bot):
    secret, member = await bot.channel("secret"), stage.ids["member"]
    mentions = mentions_in(f"@here {stage.tag('other')} {stage.tag('team')}")
    assert (await bot.adapter.access(secret, member, mentions)).pings == {stage.tag("other"), stage.tag("team")}
    stage.slack.user("member")["is_admin"] = True
    assert "@here" in (await bot.adapter.access(secret, member, mentions)).pings
    stage.slack.channel("secret").members.remove(member)
    assert (await bot.adapter.access(secret, member, mentions)).pings == set()


async def test_a_dm_belongs_to_its_person_alone(stage, bot):
    dm = await bot.adapter.channel(stage.workspace, stage.slack.channel("@member").id)
    assert (dm.dm_with, dm.private) == (stage.ids["member"], True)
    assert [(await bot.adapter.access(dm, stage.ids[name])).reads for name in ("member", "admin")] == [True, False]


async def test_preparing_joins_a_public_channel_or_says_what_to_do(stage, bot):
    stage.slack.add_channel("lobby", [])
    await bot.adapter.prepare_to_read(await bot.channel("lobby"))
    assert stage.slack.channel("lobby").members == [stage.ids["whenbot"]]

    secret = replace(await bot.channel("secret"), native=None)
    await stage.remove("whenbot", "secret")
    with pytest.raises(PlatformError, match="/invite") as uninvited:
        await bot.adapter.prepare_to_post(secret)
    with pytest.raises(PlatformError, match="DM") as closed:
        await bot.adapter.prepare_to_message(stage.ids["closed"])
    assert uninvited.value.fault is closed.value.fault is Fault.TARGET
    assert stage.seen == []


@pytest.mark.parametrize(
    ("kinds", "in_thread", "posters"),
    [(["admin"], False, "admin other"), (["admin"], True, "admin other member"), (["ra"], False, "admin other member")],
)
async def test_a_channels_posting_permissions_hold_through_the_bot(stage, bot, kinds, in_thread, posters):
    rules = {"posting_restricted_to": {"type": kinds, "user": [stage.ids["other"]]}}
    stage.slack.channel("eng").flags["properties"] = rules | {"threads_restricted_to": {"type": ["ra"]}}
    link = f"https://stage.slack.com/archives/{stage.ids['eng']}" + "/p1700000000000100" * in_thread
    channel = await bot.adapter.channel(stage.workspace, link)
    people = ("admin", "other", "member")
    assert [name for name in people if (await bot.adapter.access(channel, stage.ids[name])).posts] == posters.split()


async def test_a_group_that_may_post_lets_its_people_post_and_a_lost_one_nobody(stage, bot):
    stage.slack.groups["S0NEWS"] = [stage.ids["other"]]
    rule = {"type": ["admin"], "subteam": ["S0GONE", "S0NEWS"]}
    stage.slack.channel("eng").flags["properties"] = {"posting_restricted_to": rule}
    eng = await bot.channel("eng")
    assert [(await bot.adapter.access(eng, stage.ids[name])).posts for name in ("other", "member")] == [True, False]
