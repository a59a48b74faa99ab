from contextlib import suppress
from pathlib import Path

import discord
import pytest

from tests.discord_adapter.running import CARD, KEY, Script, running, send_all
from tests.specs import faults_of, needs_specs
from tests.stages.discord import DiscordStage
from tests.stages.discord.world import INSTALL, now
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Placement, Reply
from whenbot.platforms.posts import Address, File, PlatformError, Post

ROOT = Path(__file__).parents[2]
PERMISSIONS = int(INSTALL["install_params"]["permissions"])


async def everything_works(stage, permissions):
    """Whether the bot does all that it does in a channel, holding these permissions and no others."""
    world, script = stage.world, Script()
    world.roles[stage.workspace]["permissions"] = "0"
    world.roles[stage.ids["bot"]]["permissions"] = str(permissions)
    script.reply = Reply(Card("Refused", typed="x" * 5000, buttons=CARD.buttons))
    with suppress(PlatformError):
        async with running(stage, script) as adapter:
            for number, place in enumerate((stage.ids["eng"], world.add_thread(stage.ids["eng"], "thread"))):
                post, key = Post("@here", pings=("@here",), buttons=CARD.buttons), f"{number:021}"
                await adapter.send(Address(place), post, key, 0)
                await adapter.find(Address(place), post, key, 0, now())
            await adapter.read(await adapter.channel("", stage.ids["eng"]), now(), 10)
            result, first = Post("word " * 500, markdown=True), stage.seen[0]
            await adapter.send(Address(stage.ids["eng"]), result, "f" * 21, 1, first.id)
            continued = stage.seen[-1].thread == first.id
            idea = Post("word " * 500, files=(File("digest", "a.png", 1, b"a"),))
            for receipt in await send_all(adapter, Address(stage.ids["ideas"]), idea, threaded=True):
                await adapter.delete(Address(stage.ids["ideas"]), receipt.id)
            answer = await stage.mention("member", "list")
            return answer.where == "eng" and first.pinged == {"here"} and continued
    return False


async def test_the_permissions_asked_for_are_enough(stage):
    assert await everything_works(stage, PERMISSIONS)


@pytest.mark.parametrize("name", INSTALL["permission_names"])
async def test_each_permission_asked_for_is_needed(stage, name):
    assert not await everything_works(stage, PERMISSIONS & ~discord.Permissions.VALID_FLAGS[name.lower()])


def test_the_names_the_integer_and_the_invite_link_agree():
    assert discord.Permissions(**{name.lower(): True for name in INSTALL["permission_names"]}).value == PERMISSIONS
    scopes = "+".join(INSTALL["install_params"]["scopes"])
    assert f"scope={scopes}&permissions={PERMISSIONS}\n" in (ROOT / "docs" / "discord.md").read_text()


@pytest.mark.parametrize("content_intent", [False, True])
async def test_the_intents_listed_are_those_asked_for(content_intent):
    bits = {"GUILDS": 0, "GUILD_MESSAGES": 9, "DIRECT_MESSAGES": 12, "MESSAGE_CONTENT": 15}
    listed = INSTALL["intents"] + INSTALL["optional_intents"] * content_intent
    async with DiscordStage(content_intent) as stage, running(stage):
        assert stage.gateway.live[0].intents == sum(1 << bits[name] for name in listed)


@needs_specs
async def test_every_request_is_valid_by_discords_spec(stage, script, adapter, eng):
    pings = (stage.tag("other"), stage.tag("team"), "@here")
    await adapter.send(Address(eng.id), Post(" ".join(pings), footer="f", pings=pings), KEY, 0)
    await adapter.send(Address(stage.ids["member"], is_person=True), Post("x" * 2000), "e" * 21, 0)
    result = Post("word " * 500, markdown=True, reply_to=stage.seen[0].id)
    await adapter.send(
        Address(eng.id), result, "d" * 21, 1, (await adapter.send(Address(eng.id), result, "d" * 21, 0)).id
    )
    for size in (3000, 5000):
        await adapter.send(Address(eng.id), Post(f"```{'x' * size}```", buttons=CARD.buttons), f"{size:021}", 0)
    await adapter.update(Address(eng.id), stage.seen[0].id, Post("edited", footer="f", buttons=CARD.buttons))
    await adapter.send(Address(eng.id), Post("# a", markdown=True, buttons=CARD.buttons), "f" * 21, 0)
    await adapter.prepare_to_message(stage.ids["member"])
    await adapter.access(eng, stage.ids["member"])
    await adapter.read(eng, now(), 10)
    await adapter.read_dm(stage.ids["member"], now(), 10)
    await adapter.members(stage.workspace, stage.ids["team"])
    replaced = await stage.click("member", stage.seen[-1], "Pause")
    await stage.until(lambda: replaced.text)
    await stage.mention("member", "list")
    script.reply = Reply(Card(typed="x" * 5000, buttons=CARD.buttons), Placement.PRIVATE)
    await stage.click("member", await stage.command("member", "list"), "Pause")
    await stage.mention("member", "list")
    script.reply = None
    await stage.command("member", "list")

    assert faults_of(stage) == []
