from datetime import timedelta

import pytest

from tests.discord_adapter.running import running
from tests.stages.discord.world import CATEGORY, VOICE, May, now
from whenbot.platforms.directory import Access, Role, personal_workspace
from whenbot.platforms.mentions import mentions_in
from whenbot.platforms.posts import Fault, PlatformError


async def test_roles_follow_manage_server_and_are_never_remembered(stage, adapter):
    async def role(name):
        person = await adapter.person(stage.workspace, stage.ids[name])
        return person and person.role

    assert [await role(name) for name in ("admin", "member", "robot", "outsider")] == [
        Role.ADMIN,
        Role.GUEST,
        Role.OUTSIDER,
        None,
    ]
    stage.world.members[stage.ids["admin"]]["roles"] = []
    await stage.remove("member")
    assert (await role("admin"), await role("member")) == (Role.GUEST, None)


async def test_outside_a_server_a_person_is_a_guest_of_their_own_workspace_only(stage, adapter):
    admin = stage.ids["admin"]
    assert (await adapter.person(personal_workspace(admin), admin)).role is Role.GUEST
    assert (await adapter.person("", admin)).role is Role.GUEST
    assert await adapter.person(personal_workspace(stage.ids["member"]), admin) is None
    assert [await adapter.person("", unknown) for unknown in ("77", "U0123", "9" * 30)] == [None] * 3


async def test_a_channel_is_found_by_id_name_or_link_and_only_in_its_own_server(stage, adapter, eng):
    link = f"https://ptb.discord.com/channels/{stage.workspace}/{eng.id}"
    for reference in (eng.id, "#ENG", link, f"{link}/123"):
        assert await adapter.channel(stage.workspace, reference) == eng
        assert await adapter.channel("", reference) == eng
        assert await adapter.channel("42", reference) is None
        assert await adapter.channel(personal_workspace(stage.ids["member"]), reference) is None
    assert (eng.private, (await adapter.channel(stage.workspace, "#secret")).private) == (False, True)
    for unseen in ("#uninvited", stage.ids["uninvited"], "#nowhere", "nonsense"):
        assert await adapter.channel(stage.workspace, unseen) is None


async def test_a_dm_is_a_channel_of_its_person_alone(stage, adapter):
    member, dm = stage.ids["member"], stage.world.dm(stage.ids["member"])["id"]
    channel = await adapter.channel(personal_workspace(member), dm)
    assert (channel.dm_with, channel.private) == (member, True)
    assert await adapter.channel(stage.workspace, dm) is None
    assert [(await adapter.access(channel, person)).reads for person in (member, stage.ids["admin"])] == [True, False]


async def test_a_name_means_the_text_channel_and_two_of_those_must_be_picked_from(stage):
    stage.world.add_channel("Eng", VOICE)
    stage.world.add_channel("support")
    async with running(stage) as adapter:
        assert (await adapter.channel(stage.workspace, "#eng")).id == stage.ids["eng"]
        with pytest.raises(PlatformError, match="pick it from the list") as raised:
            await adapter.channel(stage.workspace, "#support")
    assert raised.value.fault is Fault.TARGET


async def test_a_name_that_two_servers_have_is_refused_with_their_ids(stage, script, adapter, eng):
    world = stage.world
    annex = {"id": "70", "name": "Annex", "roles": [world.roles[world.id] | {"id": "70"}]}
    for id, name in (("71", "eng"), ("72", "lobby")):
        world.add_channel(name, id=id, guild_id="70")
    annex["channels"] = [world.channels["71"], world.channels["72"]]
    stage.gateway.dispatch("GUILD_CREATE", world.guild() | annex)
    await stage.dm("member", "so that the server has arrived")
    assert (await adapter.channel("", "#lobby")).workspace == "70"
    assert await adapter.channel(stage.workspace, "#eng") == eng
    with pytest.raises(PlatformError, match=f"{eng.id} in Stage, 71 in Annex") as raised:
        await adapter.channel("", "#eng")
    assert raised.value.fault is Fault.TARGET


async def test_a_persons_groups_are_their_roles_in_that_server(stage, adapter):
    member, guest = stage.ids["member"], stage.ids["guest"]
    assert (await adapter.person(stage.workspace, member)).groups == {stage.ids["mods"], stage.ids["team"]}
    assert (await adapter.person(stage.workspace, guest)).groups == (await adapter.person("", member)).groups == set()


async def test_a_channel_that_one_role_cannot_see_is_private(stage, adapter):
    stage.overwrite("eng", "team", deny=May.VIEW)
    assert (await adapter.channel("", stage.ids["eng"])).private


async def test_overwrites_and_timeouts_decide_who_is_a_moderator_and_who_may_post(stage, adapter, eng):
    stage.overwrite("eng", "guest", allow=May.MANAGE_MESSAGES)
    stage.overwrite("eng", "mods", deny=May.SEND)
    stage.world.members[stage.ids["other"]]["communication_disabled_until"] = (now() + timedelta(hours=1)).isoformat()
    assert [await adapter.access(eng, stage.ids[name]) for name in ("guest", "member", "other", "outsider")] == [
        Access(Role.MEMBER, reads=True, posts=True),
        Access(Role.MEMBER, reads=True, posts=False),
        Access(Role.GUEST, reads=True, posts=False),
        Access(Role.OUTSIDER, reads=False, posts=False),
    ]


async def test_a_private_thread_is_open_to_its_members_alone(stage, adapter):
    members = [stage.ids["member"], stage.ids["whenbot"]]
    thread = await adapter.channel(stage.workspace, stage.world.add_thread(stage.ids["eng"], "hush", members))
    assert thread.private
    assert await adapter.access(thread, stage.ids["member"]) == Access(Role.MEMBER, reads=True, posts=True)
    assert await adapter.access(thread, stage.ids["other"]) == Access(Role.GUEST, reads=False, posts=False)


async def test_a_broadcast_or_a_guarded_role_needs_the_permission_of_both(stage, script, adapter, eng):
    anyones = {stage.tag("other"), stage.tag("team")}
    guarded = {"@here", "@everyone", f"<@&{stage.ids['mods']}>"}
    asked = mentions_in(" ".join([*anyones, *guarded, "@channel", "<@&77>", stage.tag("eng")]))
    assert (await adapter.access(eng, stage.ids["member"], asked)).pings == anyones
    assert (await adapter.access(eng, stage.ids["admin"], asked)).pings == anyones | guarded
    stage.overwrite("eng", "whenbot", deny=May.MENTION_EVERYONE)
    assert (await adapter.access(eng, stage.ids["admin"], asked)).pings == anyones


async def test_a_place_that_takes_no_posts_is_refused_with_the_reason(stage, script, adapter):
    world = stage.world
    stage.overwrite("eng", "whenbot", deny=May.SEND)
    stage.overwrite("support", "whenbot", deny=May.SEND_IN_THREADS)
    await stage.until(lambda: len(script.events) == 2)
    await adapter.prepare_to_post(await adapter.channel("", world.add_thread(stage.ids["eng"], "open")))
    reasons = {
        stage.ids["eng"]: r"without Send Messages\. .* in #eng",
        world.add_thread(stage.ids["support"], "ticket"): "without Send Messages in Threads.* in #support",
        world.add_thread(stage.ids["eng"], "done", locked=True): "locked",
        world.add_channel("Teams", CATEGORY): "category",
    }
    for place, reason in reasons.items():
        channel = await adapter.channel(stage.workspace, place)
        with pytest.raises(PlatformError, match=reason) as raised:
            await adapter.prepare_to_post(channel)
        assert raised.value.fault is Fault.TARGET
