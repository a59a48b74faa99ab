"""What every adapter must do, whatever its platform."""

import asyncio
import json
from datetime import UTC, datetime, timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest

from tests.bot import on
from whenbot.config.settings import Settings
from whenbot.platforms.cards import Button, Card
from whenbot.platforms.directory import Role
from whenbot.platforms.events import Reply
from whenbot.platforms.mentions import mentions_in
from whenbot.platforms.posts import Address, Fault, PlatformError, Post
from whenbot.store.columns import new_id

everywhere = on("slack", "discord", "terminal")
LONG = " ".join(f"word{n}" for n in range(1200))


@pytest.fixture
async def alone(stage):
    """The adapter with no bot behind it: each event is kept, and answered with one card."""
    create = getattr(stage, "create", None) or import_module(f"whenbot_{stage.platform}").create
    adapter, events, ready = create(Settings()), [], asyncio.Event()

    async def handle(event):
        events.append(event)
        stage.changed()
        return Reply(Card(title="Done"))

    serving = asyncio.create_task(adapter.run(handle, ready.set))
    await ready.wait()
    await stage.connected()
    yield SimpleNamespace(adapter=adapter, events=events)
    serving.cancel()
    await asyncio.gather(serving, return_exceptions=True)


def address_of(stage, where):
    return Address(stage.ids[where.removeprefix("@")], is_person=where.startswith("@"))


async def send_all(adapter, address, post, key):
    receipts = [await adapter.send(address, post, key, 0)]
    while receipts[-1].more:
        receipts.append(await adapter.send(address, post, key, len(receipts), receipts[0].id))
    return receipts


def a_while_ago():
    return datetime.now(UTC) - timedelta(minutes=1)


@everywhere
@pytest.mark.parametrize(
    "text",
    [
        "Ship it 🚀 & tell R&D: 1 < 2 > 0 &amp; so on",
        "See https://example.com/a?b=1&c=2 or write to a@example.com",
        "one\n\n  two\nthree",
        "```python\nif a < b and c & d:\n    print('<b>')\n```\nand `x<y`",
        "[red]not a style[/red] {braces} %s :smile: \\n",
    ],
)
async def test_a_text_arrives_exactly(stage, bot, text):
    await bot.adapter.send(Address(stage.ids["eng"]), Post(text, footer="Scheduled by member"), new_id(), 0)
    seen = await stage.post("eng")
    assert seen.body == text
    assert "Scheduled by member" in seen.text


@everywhere
async def test_a_person_is_reached_by_their_id(stage, bot):
    await bot.adapter.send(Address(stage.ids["member"], is_person=True), Post("hello"), new_id(), 0)
    assert (await stage.post("@member")).body == "hello"


@everywhere
async def test_a_long_result_arrives_whole_with_its_buttons_last(stage, bot):
    words = [f"word{n}" for n in range(3000)]
    post = Post(" ".join(words), markdown=True, buttons=(Button("Run now", "run:abcdef"),))
    key, part = new_id(), 0
    while (await bot.adapter.send(Address(stage.ids["eng"]), post, key, part)).more:
        part += 1
    parts = stage.posts("eng")
    assert [word for seen in parts for word in seen.body.split()] == words
    assert [list(seen.buttons) for seen in parts] == [[]] * part + [["Run now"]]


@everywhere
async def test_a_post_is_found_only_once_it_is_sent(stage, bot):
    address, post, key, since = Address(stage.ids["eng"]), Post("hello"), new_id(), datetime.now(UTC)
    await bot.adapter.send(address, post, new_id(), 0)
    assert await bot.adapter.find(address, post, key, 0, since) is None
    receipt = await bot.adapter.send(address, post, key, 0)
    assert await bot.adapter.find(address, post, key, 0, since) == receipt


@everywhere
@pytest.mark.parametrize("markdown", [False, True])
@pytest.mark.parametrize("where", ["eng", "@member"])
async def test_an_update_replaces_one_posts_text_footer_and_buttons(stage, alone, where, markdown):
    address, first = address_of(stage, where), Post("Sensing", markdown, "Step 1", buttons=(Button("Stop", "stop:1"),))
    receipt = await alone.adapter.send(address, first, new_id(), 0)
    await alone.adapter.send(address, Post("another"), new_id(), 0)
    seen, another = stage.seen
    second = Post("Acting for R&D", markdown, "Step 3", buttons=(Button("Wake", "wake:1"),))
    await alone.adapter.update(address, receipt.id, second)
    assert [text in seen.text for text in ("Acting for R&D", "Step 3", "Sensing", "Step 1")] == [1, 1, 0, 0]
    assert list(seen.buttons) == ["Wake"]
    await alone.adapter.update(address, receipt.id, Post("Finished", markdown))
    assert (seen.body.strip(), seen.buttons, seen.updates, "Step" in seen.text) == ("Finished", {}, 2, False)
    assert (stage.seen, another.body, another.updates) == ([seen, another], "another", 0)


async def test_a_post_in_a_thread_is_updated_there_and_its_new_buttons_work(stage, alone):
    address = Address(stage.ids["eng"], thread=stage.say("other", "eng", "release"))
    receipt = await alone.adapter.send(address, Post("Sensing"), new_id(), 0)
    await alone.adapter.update(address, receipt.id, Post("Acting", buttons=(Button("Stop", "stop:1"),)))
    (seen,) = stage.seen
    assert (seen.body, seen.thread) == ("Acting", address.thread)
    await stage.click("member", seen, "Stop")
    assert alone.events[-1].action == "stop:1"


@pytest.mark.parametrize("markdown", [False, True])
async def test_an_update_pings_nobody(stage, alone, markdown):
    address, pings = address_of(stage, "eng"), ("@here", stage.tag("team"), stage.tag("admin"))
    receipt = await alone.adapter.send(address, Post("Sensing", markdown), new_id(), 0)
    await alone.adapter.update(address, receipt.id, Post(" ".join(pings), markdown, pings=pings))
    assert [(seen.updates, seen.pinged) for seen in stage.seen] == [(1, set())]


async def test_exact_text_can_replace_markdown(stage, alone):
    receipt = await alone.adapter.send(address_of(stage, "eng"), Post("**Sensing**", markdown=True), new_id(), 0)
    await alone.adapter.update(address_of(stage, "eng"), receipt.id, Post("Acting", footer="Step 3"))
    assert [(seen.body, "Step 3" in seen.text) for seen in stage.seen] == [("Acting", True)]


@everywhere
async def test_an_updated_post_is_read_as_it_now_stands(stage, alone):
    address = address_of(stage, "@member")
    receipt = await alone.adapter.send(address, Post("Sensing"), new_id(), 0)
    await alone.adapter.update(address, receipt.id, Post("Acting", footer="Step 3"))
    assert [said.text for said in (await alone.adapter.read_dm(address.id, a_while_ago(), 10)).messages] == ["Acting"]


@everywhere
@pytest.mark.parametrize("id", ["404", ""])
async def test_updating_a_post_that_is_gone_is_the_targets_fault(stage, alone, id):
    with pytest.raises(PlatformError, match="no longer there") as raised:
        await alone.adapter.update(address_of(stage, "eng"), id, Post("Acting"))
    assert (raised.value.fault, stage.seen) == (Fault.TARGET, [])


async def test_an_update_that_needs_a_second_part_is_refused_whole(stage, alone):
    receipt = await alone.adapter.send(address_of(stage, "eng"), Post("Sensing"), new_id(), 0)
    with pytest.raises(PlatformError) as raised:
        await alone.adapter.update(address_of(stage, "eng"), receipt.id, Post(LONG * 2))
    assert (raised.value.fault, stage.seen[0].body) == (Fault.PAYLOAD, "Sensing")


@everywhere
async def test_a_channel_is_the_same_by_name_and_by_id(stage, bot):
    by_name = await bot.adapter.channel(stage.workspace, "#eng")
    assert (by_name.id, by_name.name, by_name.workspace) == (stage.ids["eng"], "eng", stage.workspace)
    assert await bot.adapter.channel("", by_name.id) == by_name
    assert (await bot.adapter.access(by_name, stage.ids["member"])).posts


@everywhere
async def test_an_unknown_person_is_none(stage, bot):
    assert await bot.adapter.person(stage.workspace, "404") is None


@everywhere
async def test_a_request_is_answered_and_its_buttons_come_back(stage, bot):
    card = await stage.dm("member", "remind me in 1 hour to stretch")
    assert list(card.buttons) == ["Run now", "Pause", "Edit", "Cancel"]
    assert "Resume" in (await stage.click("member", card, "Pause")).buttons


async def test_only_the_listed_mentions_ping(stage, bot):
    text = f"@here @everyone {stage.tag('team')} {stage.tag('member')} {stage.tag('admin')}"
    await bot.adapter.send(Address(stage.ids["eng"]), Post(text, pings=(stage.tag("admin"),)), new_id(), 0)
    await bot.adapter.send(Address(stage.ids["eng"]), Post(f"{text} <!channel>", markdown=True), new_id(), 0)
    assert [seen.pinged for seen in stage.posts("eng")] == [{"admin"}, set()]


async def test_roles_are_those_of_the_rights_table(stage, bot):
    channel = await bot.adapter.channel(stage.workspace, "#eng")
    names = ("robot", "guest", "member", "admin")
    roles = [(await bot.adapter.access(channel, stage.ids[name])).role for name in names]
    assert roles == [Role.OUTSIDER, Role.GUEST, Role.MEMBER, Role.ADMIN]


async def test_a_private_channel_is_closed_to_those_outside_it(stage, bot):
    secret = await bot.adapter.channel(stage.workspace, stage.ids["secret"])
    assert secret.private
    assert (await bot.adapter.access(secret, stage.ids["member"])).reads
    outside = await bot.adapter.access(secret, stage.ids["other"], mentions_in(stage.tag("member")))
    assert (outside.reads, outside.posts, outside.pings) == (False, False, frozenset())


async def test_a_channel_is_never_found_from_another_workspace(stage, bot):
    assert await bot.adapter.channel("12345", stage.ids["eng"]) is None


@pytest.mark.parametrize(("how", "fault", "arrives"), [("429", Fault.RETRY, 0), ("lost", Fault.UNKNOWN, 1)])
async def test_a_failed_send_is_sorted_and_not_repeated(stage, bot, how, fault, arrives):
    stage.fail_posts(how, times=1 if arrives else 20)
    with pytest.raises(PlatformError) as raised:
        await bot.adapter.send(Address(stage.ids["eng"]), Post("hello"), new_id(), 0)
    assert (raised.value.fault, len(stage.posts("eng"))) == (fault, arrives)


async def test_the_bot_does_not_read_its_own_posts(stage, bot):
    await bot.adapter.send(Address(stage.ids["eng"]), Post("yesterday's summary"), new_id(), 0)
    stage.say("member", "eng", "news")
    transcript = await bot.adapter.read(await bot.adapter.channel(stage.workspace, "#eng"), a_while_ago(), 10)
    assert [said.text for said in transcript.messages] == ["news"]


async def test_reading_keeps_the_newest_and_says_that_it_was_cut(stage, bot):
    for n in range(5):
        stage.say("member", "support", f"note {n}")
    channel = await bot.adapter.channel(stage.workspace, "#support")
    whole, cut = [await bot.adapter.read(channel, a_while_ago(), limit) for limit in (10, 2)]
    assert ([said.text for said in whole.messages], whole.cut_short) == ([f"note {n}" for n in range(5)], False)
    assert ([said.text for said in cut.messages], cut.cut_short) == (["note 3", "note 4"], True)


async def test_a_command_has_no_message_and_no_place_for_a_later_answer(stage, alone):
    await stage.command("member", "list")
    (event,) = alone.events
    assert (event.message, event.replies_to, event.answer_at, event.addressed) == ("", (), None, True)
    assert event.link == ""


@pytest.mark.parametrize("where", ["eng", "thread", "dm"])
async def test_a_message_to_the_bot_comes_with_its_permalink(stage, alone, where):
    thread = stage.say("other", "eng", "release") if where == "thread" else ""
    await (stage.dm("member", "hello") if where == "dm" else stage.mention("member", "hello", thread=thread))
    (event,) = alone.events
    if stage.platform == "slack":
        link = f"https://stage.slack.com/archives/{event.channel}/p{event.message.replace('.', '')}"
        link += f"?thread_ts={thread}&cid={event.channel}" if thread else ""
    else:
        server = "@me" if where == "dm" else stage.workspace
        link = f"https://discord.com/channels/{server}/{thread or event.channel}/{event.message}"
    assert event.link == link


@everywhere
async def test_a_later_answer_to_a_dm_goes_to_the_person(stage, alone):
    await stage.dm("member", "hello")
    (event,) = alone.events
    assert (event.answer_at, event.replies_to, event.addressed) == (address_of(stage, "@member"), (), True)
    assert event.message


@pytest.mark.parametrize("in_thread", [False, True])
async def test_a_later_answer_to_a_mention_lands_where_its_card_did(stage, alone, in_thread):
    thread = stage.say("other", "eng", "release") if in_thread else ""
    card = await stage.mention("member", "hello", thread=thread)
    (event,) = alone.events
    await alone.adapter.send(event.answer_at, Post("later", reply_to=event.message), new_id(), 0)
    later = await stage.post("eng")
    assert (later.thread, later.pinged) == (card.thread, set())
    assert (card.thread, event.replies_to) == (thread or event.message, (thread,) * in_thread)


@pytest.mark.parametrize("where", ["eng", "@member"])
async def test_a_reply_names_the_post_that_it_answers_and_is_answered_beside_it(stage, alone, where):
    receipt = await alone.adapter.send(address_of(stage, where), Post("result"), new_id(), 0)
    seen = await stage.post(where)
    message = await stage.reply("member", seen, "why?")
    (event,) = await stage.until(lambda: alone.events)
    assert (event.text, event.message, event.replies_to, seen.id) == ("why?", message, (receipt.id,), receipt.id)
    await alone.adapter.send(event.answer_at, Post("because", reply_to=message), new_id(), 0)
    assert (await stage.post(where, "because")).thread == (receipt.id if stage.platform == "slack" else message)


@on("terminal")
@pytest.mark.parametrize(
    ("line", "text"),
    [("/clear", "/clear"), ("/clear now", "/clear now"), ("/schedule /clear", "/clear"), ("/clearly list", "list")],
)
async def test_the_terminal_strips_a_commands_name_but_not_clear(stage, alone, line, text):
    await stage.command("member", line)
    assert alone.events[0].text == text


async def test_a_long_result_continues_in_a_thread_and_is_found_there(stage, alone):
    address, post, key, since = address_of(stage, "eng"), Post(LONG, markdown=True), new_id(), a_while_ago()
    receipts = await send_all(alone.adapter, address, post, key)
    first, *later = stage.posts("eng")
    assert (first.thread, {seen.thread for seen in later}) == ("", {first.id})
    assert " ".join(seen.body for seen in (first, *later)).split() == LONG.split()
    for part, receipt in enumerate(receipts):
        assert await alone.adapter.find(address, post, key, part, since, first.id) == receipt
        assert await alone.adapter.find(address, post, new_id(), part, since, first.id) is None


async def test_a_part_that_was_never_sent_is_not_found_where_there_is_no_thread_yet(stage, alone):
    address, post, key = address_of(stage, "eng"), Post(LONG, markdown=True), new_id()
    first = await alone.adapter.send(address, post, key, 0)
    assert await alone.adapter.find(address, post, key, 1, a_while_ago(), first.id) is None


@pytest.mark.parametrize("case", ["exact text", "dm", "dm by its id", "thread"])
async def test_only_a_result_in_a_channel_gets_a_thread_of_its_own(stage, alone, case):
    thread = stage.say("other", "eng", "release") if case == "thread" else ""
    address = Address(stage.ids["eng"], thread=thread)
    if case.startswith("dm"):
        await stage.dm("member", "hello")
        address = Address(alone.events[0].channel) if case == "dm by its id" else address_of(stage, "@member")
    await send_all(alone.adapter, address, Post(LONG * 2, markdown=case != "exact text"), new_id())
    threads = [seen.thread for seen in stage.seen if seen.body]
    assert (len(threads) > 1, set(threads)) == (True, {thread})


@pytest.mark.parametrize("size", [10, 3500, 9000])
@pytest.mark.parametrize("where", ["@member", "eng", "thread"])
async def test_a_question_holds_its_code_intact_and_a_click_replaces_all_of_it(stage, alone, where, size):
    tricky = f"{stage.tag('other')} <#1|a> @here :smile: *b* _c_ https://a.example/?d=1&e=<2> a@b.org &amp; `f` \\ 🎉"
    code = json.dumps({"tricky": tricky, "body": ("two  spaces " * size)[:size]}, indent=2, ensure_ascii=False)
    post = Post(f"May I?\n```\n{code}\n```\nI wait an hour.", footer="Asked by", buttons=(Button("Approve", "yes:1"),))
    thread = stage.say("other", "eng", "release") if where == "thread" else ""
    address, key = Address(stage.ids["eng"], thread=thread) if thread else address_of(stage, where), new_id()
    (receipt,) = await send_all(alone.adapter, address, post, key)
    (seen,) = stage.seen
    assert all(text in seen.text for text in ("May I?", code, "I wait an hour.", "Asked by"))
    assert await alone.adapter.find(address, post, key, 0, a_while_ago()) == receipt
    await stage.click("member", seen, "Approve")
    assert (stage.seen, seen.text, seen.buttons, seen.pinged, seen.thread) == ([seen], "Done", {}, set(), thread)


async def test_a_groups_members_are_its_people_and_not_its_bots(stage, alone):
    members = await alone.adapter.members(stage.workspace, stage.ids["team"])
    assert members == [stage.ids["member"], stage.ids["other"]]


@everywhere
async def test_an_unknown_group_is_the_targets_fault(stage, alone):
    with pytest.raises(PlatformError, match=r"group|role") as raised:
        await alone.adapter.members(stage.workspace, "404")
    assert raised.value.fault is Fault.TARGET


async def test_a_group_is_never_listed_for_another_workspace(stage, alone):
    with pytest.raises(PlatformError, match="pick it from the list"):
        await alone.adapter.members("12345", stage.ids["team"])


async def test_a_group_that_the_bot_may_not_list_is_refused_with_the_fix(stage, alone):
    if stage.platform == "slack":
        stage.methods.scopes.remove("usergroups:read")
    else:
        stage.members_intent = False
    with pytest.raises(PlatformError, match=r"usergroups:read|Server Members Intent") as raised:
        await alone.adapter.members(stage.workspace, stage.ids["team"])
    assert raised.value.fault is Fault.TARGET


@everywhere
@pytest.mark.parametrize("markdown", [False, True])
async def test_a_dm_is_read_with_the_bots_posts_and_without_its_cards_or_footers(stage, alone, markdown):
    since, name = a_while_ago(), "you" if stage.platform == "terminal" else "member"
    post = Post("How is R&D going?", markdown, footer="Scheduled by owner", buttons=(Button("Stop", "stop:1"),))
    await alone.adapter.send(address_of(stage, "@member"), post, new_id(), 0)
    await alone.adapter.send(address_of(stage, "eng"), Post("elsewhere"), new_id(), 0)
    await stage.dm("member", "well")
    whole, cut = [await alone.adapter.read_dm(stage.ids["member"], since, limit) for limit in (2, 1)]
    assert [(said.author, said.text) for said in whole.messages] == [("Whenbot", post.text), (name, "well")]
    assert (whole.cut_short, cut.cut_short, cut.messages) == (False, True, whole.messages[1:])


async def test_a_dm_is_read_from_the_time_given_with_its_replies_and_nobody_elses(stage, alone):
    stage.say("member", "@member", "old", at=a_while_ago() - timedelta(hours=1))
    stage.say("other", "@other", "private")
    stage.say("member", "@member", "new")
    await alone.adapter.send(address_of(stage, "@member"), Post("And?"), new_id(), 0)
    await stage.reply("member", await stage.post("@member"), "done")
    transcript = await alone.adapter.read_dm(stage.ids["member"], a_while_ago(), 10)
    assert [said.text for said in transcript.messages] == ["new", "And?", "done"]


@everywhere
async def test_an_unknown_person_has_no_dm_to_read(stage, alone):
    with pytest.raises(PlatformError) as raised:
        await alone.adapter.read_dm("404", a_while_ago(), 10)
    assert raised.value.fault is Fault.TARGET
