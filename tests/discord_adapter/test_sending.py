import asyncio
from datetime import timedelta

import pytest

from tests.discord_adapter.running import KEY, adapter_for, refusal, send_all
from tests.stages.discord.world import CATEGORY, May, Refusal, now
from whenbot.platforms.cards import Button
from whenbot.platforms.posts import ABOVE_LIMIT, FOOTER_LIMIT, Address, Fault, Post
from whenbot_discord import calls


@pytest.fixture
def to(stage):
    return Address(stage.ids["eng"])


def attempts(stage):
    return [body for method, path, body in stage.rest.requests if method == "POST" and path.endswith("/messages")]


async def test_exact_text_is_untouched_and_the_footer_is_not_markup(stage, adapter, to):
    text = "**a** & <b> \\* 😀 https://example.com/x_y_\n```py\nprint('<@1|x>')\n```"
    receipt = await adapter.send(to, Post(text, footer="Scheduled by *x*\n@everyone https://a.example"), KEY, 0)
    assert attempts(stage)[0]["content"].startswith(
        f"{text}\n-# Scheduled by \\*x\\* \\@everyone https\\://a.example · "
    )
    assert receipt.link == f"https://discord.com/channels/{stage.workspace}/{to.id}/{receipt.id}"


@pytest.mark.parametrize("size", [1660, 1900, 2000])
async def test_a_text_that_fits_stays_whole_with_its_footer_and_can_be_found(stage, adapter, to, size):
    post, since = Post("x" * size, footer="*" * FOOTER_LIMIT), now()
    (receipt,) = await send_all(adapter, to, post)
    assert stage.seen[0].body == post.text
    assert post.footer in stage.seen[0].text
    assert await adapter.find(to, post, KEY, 0, since) == receipt
    assert await adapter.find(to, post, "f" * 21, 0, since) is None


async def test_a_full_message_arrives_and_is_found_without_embed_links(stage, adapter, to):
    stage.world.overwrite(to.id, stage.ids["whenbot"], deny=May.EMBED)
    post, since = Post("x" * 2000, footer="Scheduled by member"), now() - timedelta(seconds=1)
    receipt = await adapter.send(to, post, KEY, 0)
    assert [seen.body for seen in stage.seen] == [post.text]
    assert await adapter.find(to, post, KEY, 0, since) == receipt


@pytest.mark.parametrize("markdown", [False, True])
async def test_a_long_post_is_split_and_each_part_is_found_by_its_own_mark(stage, adapter, to, markdown):
    words, since = [f"w{n}😀" for n in range(600)], now()
    post = Post(" ".join(words), markdown, footer="*" * FOOTER_LIMIT, buttons=(Button("Pause", "p"),))
    receipts = await send_all(adapter, to, post)
    assert " ".join(seen.body for seen in stage.seen).split() == words
    assert [(post.footer in seen.text, bool(seen.buttons)) for seen in stage.seen] == [(False, False)] * 2 + [
        (True, True)
    ]
    assert [await adapter.find(to, post, KEY, part, since) for part in range(3)] == receipts


async def test_a_post_is_found_behind_pages_of_talk_and_not_in_an_imitation(stage, adapter, to):
    since = now() - timedelta(minutes=5)
    receipt = await adapter.send(to, Post("hi"), KEY, 0)
    for _ in range(150):
        stage.say("other", "eng", attempts(stage)[0]["content"], at=since + timedelta(minutes=1))
    assert await adapter.find(to, Post("hi", footer="late"), KEY, 0, since) == receipt


async def test_without_history_the_bot_says_that_it_cannot_look(stage, script, adapter, to):
    stage.overwrite("eng", "whenbot", deny=May.READ_HISTORY)
    await stage.until(lambda: script.events)
    error = await refusal(adapter.find(to, Post("hi"), KEY, 0, now()))
    assert (error.fault, "Read Message History" in str(error)) == (Fault.TARGET, True)


@pytest.mark.parametrize(
    ("pings", "markdown", "pinged"),
    [
        ([], False, set()),
        (["<@{other}>", "<@&{team}>"], False, {"other", "team"}),
        (["@here"], False, {"here"}),
        (["@everyone"], False, {"everyone"}),
        (["@here", "<@{other}>"], True, set()),
    ],
)
async def test_a_post_pings_only_what_it_may(stage, adapter, to, pings, markdown, pinged):
    text = "<@{other}|Other> <@{guest}> <@&{team}> <@&{mods}> @here @everyone a@everyone".format(**stage.ids)
    post = Post(text, markdown, stage.tag("other") + " @here", tuple(ping.format(**stage.ids) for ping in pings))
    await adapter.send(to, post, KEY, 0)
    assert stage.seen[0].pinged == pinged


@pytest.mark.parametrize(
    ("above", "pinged"),
    [("<@&{team}> <@{guest}> news", {"team"}), ("@here", {"here"}), ("@everyone", {"everyone"}), ("News", set())],
)
async def test_only_the_line_above_a_result_pings(stage, adapter, to, above, pinged):
    pings = (stage.tag("team"), stage.tag("other"), "@here", "@everyone")
    above, shouting = above.format(**stage.ids), " ".join(pings)
    await send_all(adapter, to, Post(f"{shouting} {'word ' * 500}{shouting}", True, pings=pings, above=above))
    assert [seen.pinged for seen in stage.seen] == [pinged, set()]
    assert [seen.body.startswith(f"{above}\n") for seen in stage.seen] == [True, False]


async def test_the_longest_line_above_is_exact_and_leaves_room_for_the_longest_footer(stage, adapter, to):
    above, since = "**" + "😀" * (ABOVE_LIMIT - 4) + "**", now()
    post = Post("x" * 1650, True, "*" * FOOTER_LIMIT, above=above)
    receipts = await send_all(adapter, to, post)
    assert "".join(seen.body for seen in stage.seen) == f"{above}\n{post.text}"
    assert post.footer in stage.seen[-1].text
    assert await adapter.find(to, post, KEY, 0, since) == receipts[0]


async def test_only_markdown_goes_without_link_previews(stage, adapter, to):
    await adapter.send(to, Post("https://example.com"), KEY, 0)
    await adapter.send(to, Post("https://example.com", markdown=True), "f" * 21, 0)
    assert [body.get("flags", 0) for body in attempts(stage)] == [0, 4]


async def test_a_lost_answer_is_unknown_and_sending_again_posts_nothing_new(stage, adapter, to):
    stage.fail_posts("lost")
    assert (await refusal(adapter.send(to, Post("hi"), KEY, 0))).fault is Fault.UNKNOWN
    await adapter.send(to, Post("hi"), KEY, 0)
    assert len(stage.seen) == 1


@pytest.mark.parametrize(
    ("failure", "fault"),
    [
        ("429", Fault.RETRY),
        ("500", Fault.UNKNOWN),
        (Refusal(503, 0, "Unavailable"), Fault.UNKNOWN),
        (Refusal(404, 10008, "Unknown Message"), Fault.UNKNOWN),
        (Refusal(400, 40003, "Opening DMs too fast"), Fault.RETRY),
        (Refusal(403, 0, "A proxy's refusal"), Fault.RETRY),
        (Refusal(401, 0, "Unauthorized"), Fault.INSTALLATION),
        (Refusal(403, 50013, "Missing Permissions"), Fault.TARGET),
        (Refusal(400, 200000, "Blocked by AutoMod"), Fault.PAYLOAD),
        (Refusal(400, 50035, "Invalid Form Body"), Fault.PAYLOAD),
    ],
)
async def test_each_refusal_is_sorted_after_one_attempt(stage, adapter, to, failure, fault):
    stage.fail_posts(failure)
    error = await refusal(adapter.send(to, Post("hi"), KEY, 0))
    assert (error.fault, error.retry_after, len(attempts(stage))) == (fault, 0.1 if failure == "429" else None, 1)


async def test_refused_buttons_do_not_cost_the_text(stage, adapter, to):
    stage.fail_posts(Refusal(400, 50035, "Invalid Form Body"))
    await adapter.send(to, Post("hi", buttons=(Button("Pause", "p"),)), KEY, 0)
    assert [(seen.body, seen.buttons) for seen in stage.seen] == [("hi", {})]


async def test_a_global_rate_limit_holds_every_call_without_asking_discord(stage, adapter, to):
    stage.fail_posts(Refusal(429, 0, "Slow down", retry_after=20, **{"global": True}))
    await refusal(adapter.send(to, Post("hi"), KEY, 0))
    asked = len(stage.rest.requests)
    error = await refusal(adapter.person(stage.workspace, stage.ids["member"]))
    assert (error.fault, len(stage.rest.requests)) == (Fault.RETRY, asked)
    assert 10 < error.retry_after <= 20


async def test_at_the_deadline_only_a_request_that_left_is_in_doubt(stage, adapter, to, monkeypatch):
    stage.fail_posts("silence")
    monkeypatch.setattr(calls, "DEADLINE", 0.6)
    first = asyncio.create_task(refusal(adapter.send(to, Post("one"), KEY, 0)))
    await stage.post("eng")
    monkeypatch.setattr(calls, "DEADLINE", 0.05)
    # The SDK queues it behind the first, until Discord has said how many it allows.
    queued = await refusal(adapter.send(to, Post("two"), "f" * 21, 0))
    assert ((await first).fault, queued.fault) == (Fault.UNKNOWN, Fault.RETRY)


async def test_an_archived_thread_that_was_never_looked_up_takes_a_post(stage, adapter):
    thread = stage.world.add_thread(stage.ids["eng"], "old", archived=True)
    receipt = await adapter.send(Address(thread), Post("hi"), KEY, 0)
    assert (stage.seen[0].thread, f"/{stage.workspace}/{thread}/" in receipt.link) == (thread, True)


async def test_unusable_targets_are_refused_with_the_reason(stage, adapter):
    stage.delete_channel("support")
    reasons = {
        Address(stage.ids["support"]): "gone",
        Address(stage.ids["uninvited"]): "add me",
        Address("C0123"): "gone",
        Address(stage.world.add_channel("Teams", CATEGORY)): "category",
        Address(stage.world.add_thread(stage.ids["eng"], "done", locked=True)): "locked",
        Address(stage.ids["closed"], is_person=True): "Privacy Settings",
        Address(stage.ids["outsider"], is_person=True): "shares a server",
        Address("77", is_person=True): "nobody",
    }
    for address, reason in reasons.items():
        error = await refusal(adapter.send(address, Post("hi"), KEY, 0))
        assert (error.fault, reason in str(error)) == (Fault.TARGET, True), address


async def test_closed_dms_are_found_without_showing_anything(stage, adapter):
    await adapter.prepare_to_message(stage.ids["member"])
    assert (await refusal(adapter.prepare_to_message(stage.ids["closed"]))).fault is Fault.TARGET
    assert stage.seen == []


async def test_a_post_before_the_connection_is_to_be_retried(stage, to):
    assert (await refusal(adapter_for(stage).send(to, Post("hi"), KEY, 0))).fault is Fault.RETRY


@pytest.mark.parametrize(("size", "lacking"), [(300, May.EMBED), (900, May.ATTACH)])
async def test_a_question_that_cannot_be_one_message_is_split_with_no_code_lost(stage, adapter, to, size, lacking):
    stage.world.overwrite(to.id, stage.ids["whenbot"], deny=lacking)
    code, since = "some code " * size + "ends", now()
    post = Post(f"May I?\n```\n{code}\n```", buttons=(Button("Approve", "yes:1"),))
    receipts = await send_all(adapter, to, post)
    assert "".join(seen.body.split("```")[1].strip("\n") for seen in stage.seen) == code
    assert [bool(seen.buttons) for seen in stage.seen] == [False] * (len(receipts) - 1) + [True]
    assert await adapter.find(to, post, KEY, 0, since) == receipts[0]
