import asyncio
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.stages.slack.text import neutral, pinged
from tests.stages.slack.workspace import Workspace
from whenbot.platforms.cards import Button
from whenbot.platforms.posts import Address, Fault, PlatformError, Post
from whenbot_slack import api
from whenbot_slack.markup import defuse, encode

KEY = "0123456789abcdef01234"


@pytest.mark.parametrize(
    "text",
    [
        "Standup 🎉 :tada: *now*\n\n> a & b <c> &amp;\n```\nif a < b: <@U0OTHER> @here\n```",
        "See <https://a.example/?x=1&y=2|the Q&A notes> in <#C0ENG>, or <!here>",
        ("a & b <c> 🎉 " * 400)[:4000].strip(),
        "x" * 4000,
        "<https://a.example/|a label with many words in it>" * 80,
    ],
    ids=len,
)
async def test_exact_text_arrives_exactly_in_one_post(bot, text):
    (seen,) = await bot.send(text, footer="Scheduled by member")
    assert (seen.body, seen.pinged) == (text, set())


async def test_text_that_escaping_makes_too_long_for_one_post_loses_nothing(bot):
    parts = await bot.send("&" * 4000, footer="Scheduled by member")
    assert [seen.text.endswith("Scheduled by member") for seen in parts] == [False, True]
    assert "".join(seen.body for seen in parts) == "&" * 4000


@pytest.mark.parametrize(
    ("text", "mrkdwn"),
    [
        ("at https://a.example/x?a=1&b=2.", "at <https://a.example/x?a=1&amp;b=2>."),
        ("(https://a.example/A_(b))", "(<https://a.example/A_(b)>)"),
        ("*https://a.example/@here*", "*<https://a.example/@here>*"),
        ("a@b.org, example.com/x.", "<mailto:a@b.org|a@b.org>, <http://example.com/x|example.com/x>."),
        (
            "https://a.example/?id=x_ _see https://a.example/b._",
            "<https://a.example/?id=x_> _see <https://a.example/b>._",
        ),
        (
            "（https://a.example/）、https://a.example/東京。次",
            "（<https://a.example/>）、<https://a.example/東京>。次",
        ),
        ("zoom.us/j/1 a.co.uk node.js/deno", "<http://zoom.us/j/1|zoom.us/j/1> <http://a.co.uk|a.co.uk> node.js/deno"),
        ("_https://a.example/x_y or https://b.example_", "_<https://a.example/x_y> or <https://b.example>_"),
        ("main.py/test.py", "main.py/test.py"),
        ("setup.py, java.io.File, `https://a.example`", "setup.py, java.io.File, `https://a.example`"),
    ],
)
def test_links_are_made_clickable(text, mrkdwn):
    assert encode(text) == mrkdwn


FRAGMENTS = [
    "<",
    ">",
    "&",
    "|",
    "!",
    "@",
    "`",
    "```",
    " ",
    "\n",
    "here",
    "U0OTHER",
    "&lt;",
    "https://a.org",
    "subteam^",
]


@settings(deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([*FRAGMENTS, "<@U0OTHER>", "<@&S0TEAM|", "@channel"])).map("".join))
def test_no_text_pings_without_leave(text):
    assert pinged({"text": defuse(encode(text), (), {})}, Workspace()) == set()


@settings(deadline=None, max_examples=200)
@given(st.lists(st.sampled_from([part for part in FRAGMENTS if part != "@"])).map("".join))
def test_encoding_changes_no_character(text):
    assert neutral(encode(text)) == text


@pytest.mark.parametrize("refused", [False, True])
async def test_only_the_allowed_mentions_ping_and_the_rest_stay_readable(stage, bot, refused):
    stage.server.spoil("chat.postMessage", "invalid_blocks", times=refused)
    text = f"{stage.tag('other')} {stage.tag('guest')} @here @channel {stage.tag('team')} <@&S0OPS|ops>"
    (seen,) = await bot.send(text, pings=(stage.tag("other"), "@here", stage.tag("team")), footer="<!everyone> @admin")
    assert seen.pinged == {"other", "here", "team"}
    assert seen.body == f"{stage.tag('other')} @guest @here @channel {stage.tag('team')} @ops"
    assert seen.text.endswith("<!everyone> @admin")


@pytest.mark.parametrize("refused", [False, True])
async def test_only_the_allowed_mentions_in_the_line_above_ping_and_only_on_the_first_part(stage, bot, refused):
    stage.server.spoil("chat.postMessage", "invalid_blocks", times=refused)
    team, other = stage.tag("team"), stage.tag("other")
    text = f"{other} {team} @here " + "word " * 1000
    first, second = await bot.send(text, markdown=True, above=f"{team} & @here", pings=(team, other))
    assert (first.pinged, second.pinged) == ({"team"}, set())
    assert first.body.startswith(f"{team} & @here\n@other ")
    assert (first.body.count(team), "&" in second.body) == (1, False)


async def test_deleting_a_part_removes_it_alone_and_can_be_repeated(stage, bot):
    first, second = await bot.send("word " * 1000, "@member", markdown=True)
    for _ in range(2):
        await bot.adapter.delete(Address(stage.ids["member"], is_person=True), first.id)
    assert (first.deleted, second.deleted) == (True, False)


async def test_a_plain_post_is_one_call_with_a_footer_block_and_a_link(stage, bot):
    before = len(stage.server.calls)
    post = Post("Standup", footer="Scheduled by member", buttons=(Button("Stop", "stop:1"),))
    receipt = await bot.adapter.send(Address(stage.ids["eng"]), post, KEY, 0)
    ((_, payload),) = stage.server.calls[before:]
    assert payload["text"] == "Standup"
    assert [block["type"] for block in payload["blocks"]] == ["section", "context", "actions"]
    assert receipt.link == f"https://stage.slack.com/archives/C0ENG/p{receipt.id.replace('.', '')}"


async def test_a_burst_opens_a_dm_once_and_joins_a_channel_once(stage, bot):
    stage.slack.add_channel("lobby", ["member"])
    await asyncio.gather(*(bot.send("hello", to) for to in ["@member", "lobby"] * 50))
    assert (len(stage.posts("@member")), len(stage.posts("lobby"))) == (50, 50)
    assert (len(stage.server.called("conversations.open")), len(stage.server.called("conversations.join"))) == (1, 1)


@pytest.mark.parametrize(
    ("how", "fault"),
    [
        ("429", Fault.RETRY),
        ("rate_limited", Fault.RETRY),
        ("service_unavailable", Fault.RETRY),
        ("403", Fault.RETRY),
        ("502", Fault.UNKNOWN),
        ("200", Fault.UNKNOWN),
        ("fatal_error", Fault.UNKNOWN),
        ("lost", Fault.UNKNOWN),
        ("hang", Fault.UNKNOWN),
        ("is_archived", Fault.TARGET),
        ("restricted_action_thread_locked", Fault.TARGET),
        ("ekm_access_denied", Fault.TARGET),
        ("token_revoked", Fault.INSTALLATION),
    ],
)
async def test_errors_are_sorted_and_the_post_is_never_repeated(stage, bot, monkeypatch, how, fault):
    if how == "hang":
        monkeypatch.setattr(api, "DEADLINE", 0.3)
    stage.fail_posts(how)
    with pytest.raises(PlatformError) as raised:
        await bot.send("hello")
    assert (raised.value.fault, raised.value.retry_after) == (fault, 0.1 if how == "429" else None)
    assert len(stage.server.called("chat.postMessage")) == 1


async def test_a_post_refused_as_plain_text_too_is_the_payloads_fault(stage, bot):
    stage.fail_posts("msg_too_long", times=2)
    with pytest.raises(PlatformError) as raised:
        await bot.send("hello")
    assert raised.value.fault is Fault.PAYLOAD


async def test_a_failure_before_the_post_is_surely_not_done(stage, bot):
    stage.server.spoil("conversations.open", "502")
    with pytest.raises(PlatformError) as unopened:
        await bot.send("hello", "@member")
    await stage.server.stop()
    with pytest.raises(PlatformError):
        await bot.send("uses up the connection that was kept open")
    with pytest.raises(PlatformError, match="couldn't connect") as unconnected:
        await bot.send("hello")
    assert unopened.value.fault is unconnected.value.fault is Fault.RETRY


@pytest.mark.parametrize("place", ["channel", "thread", "person"])
async def test_a_lost_post_is_found_by_its_key_and_part_among_many(stage, bot, place):
    stage.methods.history_page_size = 2
    thread = stage.say("member", "eng", "a question") if place == "thread" else ""
    address = Address(stage.ids["member" if place == "person" else "eng"], place == "person", thread)
    post, since = Post("word " * 1000, markdown=True), datetime.now(UTC)
    receipts = [await bot.adapter.send(address, post, f"{number:021x}", 0) for number in range(7)]
    assert await bot.adapter.find(address, post, f"{3:021x}", 0, since) == receipts[3]
    assert receipts[3].more
    assert await bot.adapter.find(address, post, f"{3:021x}", 1, since) is None


async def test_not_being_allowed_to_look_is_not_the_same_as_not_finding(stage, bot):
    stage.methods.scopes.remove("channels:history")
    with pytest.raises(PlatformError) as raised:
        await bot.adapter.find(Address(stage.ids["eng"]), Post("hello"), KEY, 0, datetime.now(UTC))
    assert raised.value.fault is Fault.TARGET


@pytest.mark.parametrize("trouble", ["no threads", "first deleted"])
async def test_a_result_that_cannot_have_a_thread_continues_in_the_channel_and_is_found(stage, bot, trouble):
    address, post, since = Address(stage.ids["eng"]), Post("word " * 1000, markdown=True), datetime.now(UTC)
    first = await bot.adapter.send(address, post, KEY, 0)
    if trouble == "no threads":
        stage.slack.channel("eng").flags["is_non_threadable"] = True
    else:
        stage.slack.channel("eng").messages.clear()
    receipt = await bot.adapter.send(address, post, KEY, 1, first.id)
    assert ([seen.thread for seen in stage.seen], "thread_ts" in receipt.link) == (["", ""], False)
    assert await bot.adapter.find(address, post, KEY, 1, since, first.id) == receipt


async def test_an_address_in_a_questions_code_is_not_previewed(stage, bot):
    (seen,) = await bot.send("May I?\n```\nhttps://a.example/?secret\n```", buttons=(Button("Approve", "yes:1"),))
    assert (stage.payload(seen)["unfurl_links"], stage.payload(seen)["unfurl_media"]) == (False, False)
