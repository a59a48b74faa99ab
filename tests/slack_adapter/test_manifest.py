"""The manifest against what the adapter does, and both against Slack's published schemas."""

import re
from datetime import UTC, datetime
from pathlib import Path

import jsonschema

from tests.slack_adapter.bot import Bot
from tests.specs import faults_of, faults_of_block, needs_specs, spec
from tests.stages.slack.workspace import MANIFEST
from whenbot.config.settings import Settings
from whenbot.platforms.cards import Button, Card, Code, Link, Moment, Strong
from whenbot.platforms.mentions import Mention, Mentioned
from whenbot.platforms.posts import FOOTER_LIMIT, Address, File, Post
from whenbot_slack.installation import SCOPES

ROOT = Path(__file__).parents[2]
GRANTED = set(MANIFEST["oauth_config"]["scopes"]["bot"])


def test_the_start_up_check_and_the_docs_name_the_manifests_scopes():
    table = (ROOT / "docs" / "slack.md").read_text().partition("## Scopes")[2].partition("\n## ")[0]
    documented = {scope for row in re.findall(r"^\|([^|]+)\|", table, re.M) for scope in re.findall("`(.+?)`", row)}
    assert GRANTED == SCOPES | {"usergroups:read", "files:read", "files:write"} == documented


async def test_the_bot_starts_without_the_scopes_for_user_groups_and_files(stage):
    stage.methods.scopes -= {"usergroups:read", "files:read", "files:write"}
    async with Bot(stage):
        assert (await stage.dm("member", "list")).text == "Done"


def test_the_manifest_has_the_default_command_and_lets_people_type_in_the_dm():
    (command,) = MANIFEST["features"]["slash_commands"]
    home = MANIFEST["features"]["app_home"]
    assert (command["command"], command["should_escape"]) == (f"/{Settings.model_fields['command'].default}", True)
    assert home["messages_tab_enabled"] and not home["messages_tab_read_only_enabled"]


async def test_every_scope_is_needed(stage, bot):
    stage.slack.add_channel("lobby", [])
    stage.slack.add_channel("huddle", ["member", "other", "whenbot"])
    stage.slack.channel("huddle").kind = "mpim"
    await bot.adapter.prepare_to_message(stage.ids["member"])
    await bot.adapter.members(stage.workspace, stage.ids["team"])
    for name in ("lobby", "secret", "huddle", "@member"):
        channel = await bot.adapter.channel("", stage.slack.channel(name).id)
        await bot.adapter.access(channel, stage.ids["member"])
        await bot.adapter.send(Address(channel.id), Post("hello"), "0" * 21, 0)
        await bot.adapter.find(Address(channel.id), Post("hello"), "0" * 21, 0, datetime.now(UTC))
    await bot.send("hello", files=(File("1", "a.txt", 1, b"a"),))
    await stage.dm("member", "import", files={"a.csv": b"a"})
    await bot.adapter.download(bot.events[0].files[0], 1)
    # These two bring events, and allow no call.
    assert stage.methods.scopes_used | {"commands", "app_mentions:read"} == GRANTED


async def test_every_subscribed_event_is_handled(stage, bot):
    names = MANIFEST["settings"]["event_subscriptions"]["bot_events"]
    for name in names:
        kind, _, channel_type = name.partition(".")
        user = stage.slack.user("member") if kind == "user_change" else stage.ids["member"]
        where = {"channel_type": channel_type, "channel": "C0ENG", "tab": "home"}
        await stage.event({"type": kind, **where, "user": user, "ts": "1.1", "event_ts": "1.1"})
    await stage.until(lambda: len(bot.events) >= len(names), 2)
    assert len(bot.events) == len(names)


@needs_specs
def test_the_manifest_is_valid():
    schema = spec("slack/manifest.schema.1.0.0.json")
    assert [error.message for error in jsonschema.Draft7Validator(schema).iter_errors(MANIFEST)] == []


@needs_specs
async def test_the_longest_cards_and_posts_are_valid_block_kit(stage, bot):
    buttons = tuple(Button("b" * 75, "a" * 80, danger=True) for _ in range(10))
    moment = Moment(datetime.now(UTC), "now")
    line = (Strong("a"), Code("b"), Link("c", "https://a.example/"), moment, Mention(Mentioned.CHANNEL, "C0ENG"))
    bot.answers(Card("Scheduled", "&" * 4000, (line, (), ("🎉" * 1490,)), "<" * 4000, buttons))
    await stage.command("member", "show")
    await stage.until(lambda: len(stage.seen) == 2)
    markdown = "# a\n- b\n  1. **c** :tada:\n\n> [d](https://a.example/)\n\n|e|\n|-|\n|f|\n\n---\n" + "🎉" * 9000
    for text in ("&" * 4000, "🎉" * 4000, f"a```{'b' * 4000}```c", markdown):
        await bot.send(text, markdown=text is markdown, footer="f" * FOOTER_LIMIT, buttons=buttons)

    assert faults_of(stage) == []
    assert faults_of_block('{"type": "section", "txet": "a"}')
