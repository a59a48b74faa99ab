import pytest

from tests.discord_adapter.running import CARD, KEY, refusal, running, send_all
from tests.stages.discord.world import FORUM, MEDIA, REQUIRE_TAG, May, now
from whenbot.platforms.posts import Address, Fault, File, Post
from whenbot_discord.calls import Calls

PICTURE = (File("digest", "chart.png", 3, b"png"),)


@pytest.fixture
def to(stage):
    return Address(stage.ids["ideas"])


def tagged_forum(stage, *names):
    """A name in brackets is that of a tag for moderators."""
    tags = [{"id": str(at), "name": name.strip("()"), "moderated": "(" in name} for at, name in enumerate(names, 1)]
    tags = [tag | {"emoji_id": None, "emoji_name": None} for tag in tags]
    return stage.world.add_channel("bugs", FORUM, flags=REQUIRE_TAG, available_tags=tags)


@pytest.mark.parametrize(
    ("post", "name"),
    [
        (Post("Hello", title="Week_1\n*notes*"), "Week_1 *notes*"),
        (Post("Hello", title="😀" * 200), "😀" * 49 + "…"),
        (Post("<@1> **What** did you ship?\nTell us"), "What did you ship?"),
        (Post("", files=PICTURE), "chart.png"),
        (Post("🎉"), "Scheduled post"),
    ],
    ids=["title", "long title", "text", "file", "wordless"],
)
async def test_a_post_begins_a_thread_named_by_its_title_or_first_words(stage, adapter, to, post, name):
    receipt = await adapter.send(to, post, KEY, 0)
    assert [(seen.where, seen.thread, seen.body) for seen in stage.seen] == [("ideas", receipt.id, post.text)]
    assert stage.world.channels[receipt.id]["name"] == name
    assert receipt.link.endswith(f"/{stage.workspace}/{receipt.id}/{receipt.id}")


@pytest.mark.parametrize("kind", [FORUM, MEDIA])
@pytest.mark.parametrize("markdown", [False, True])
async def test_later_parts_go_in_the_thread_and_each_is_found(stage, kind, markdown):
    to, since = Address(stage.world.add_channel("art", kind)), now()
    pings = (stage.tag("team"),)
    post = Post("word " * 800, markdown, "f", pings, CARD.buttons, reply_to="5", above=pings[0], files=PICTURE)
    async with running(stage) as adapter:
        receipts = await send_all(adapter, to, post, threaded=True)
        found = [await adapter.find(to, post, KEY, part, since, receipts[0].id if part else "") for part in range(3)]
    first = receipts[0].id
    assert [(seen.thread, seen.pinged) for seen in stage.seen] == [(first, {"team"}), (first, set()), (first, set())]
    assert (stage.seen[-1].files, list(stage.seen[-1].buttons)) == ({"chart.png": b"png"}, ["Pause"])
    assert found == receipts


@pytest.mark.parametrize(("how", "archived"), [("500", False), ("lost", False), ("lost", True)])
async def test_after_a_crash_the_bot_can_tell_whether_the_thread_was_made(stage, to, how, archived):
    post, since = Post("Hello", title="Weekly"), now()
    async with running(stage) as adapter:
        await adapter.send(to, post, "e" * 21, 0)
        del stage.world.messages[(await adapter.send(to, post, "f" * 21, 0)).id]
        stage.fail_posts(how)
        assert (await refusal(adapter.send(to, post, KEY, 0))).fault is Fault.UNKNOWN
    stage.world.channels[stage.seen[-1].id]["thread_metadata"]["archived"] = archived
    async with running(stage) as adapter:
        found = await adapter.find(to, post, KEY, 0, since)
    assert (found and found.id) == (stage.seen[2].id if how == "lost" else None)


async def test_the_sdk_does_not_begin_a_second_thread_after_a_reset_connection(stage, to, monkeypatch):
    async def reset(_calls, _session, _context, params):
        if params.url.name == "threads":
            params.response.release()
            raise OSError(54, "Connection reset by peer")  # the number on macOS, which the SDK retries

    monkeypatch.setattr(Calls, "_on_answer", reset)
    async with running(stage) as adapter:
        error = await refusal(adapter.send(to, Post("Hello"), KEY, 0))
    assert (error.fault, len(stage.seen)) == (Fault.UNKNOWN, 1)


async def test_posting_in_a_forum_takes_create_posts_and_not_create_public_threads(stage, script, adapter, to):
    stage.overwrite("ideas", "whenbot", deny=May.CREATE_PUBLIC_THREADS)
    stage.overwrite("ideas", "other", deny=May.SEND)
    await stage.until(lambda: len(script.events) == 2)
    ideas = await adapter.channel(stage.workspace, "#ideas")
    await adapter.prepare_to_post(ideas)
    assert [(await adapter.access(ideas, stage.ids[name])).posts for name in ("member", "other")] == [True, False]


@pytest.mark.parametrize(
    ("lacking", "name"), [(May.SEND, "Create Posts"), (May.SEND_IN_THREADS, "Send Messages in Posts")]
)
async def test_a_missing_permission_is_named_as_a_forum_names_it(stage, script, adapter, to, lacking, name):
    stage.overwrite("ideas", "whenbot", deny=lacking)
    error = await refusal(adapter.prepare_to_post(await adapter.channel("", to.id)))
    assert (error.fault, f"without {name}." in str(error)) == (Fault.TARGET, True)


@pytest.mark.parametrize("tags", [("Bug", "scheduled"), ("(Solved)", "Bug")])
async def test_a_required_tag_is_the_one_called_scheduled_or_the_only_one(stage, adapter, tags):
    receipt = await adapter.send(Address(tagged_forum(stage, *tags)), Post("Hello"), KEY, 0)
    assert stage.world.channels[receipt.id]["applied_tags"] == ["2"]


@pytest.mark.parametrize("tags", [("Bug", "Idea"), ("(Scheduled)",)])
async def test_a_required_tag_is_never_guessed(stage, adapter, tags):
    forum = await adapter.channel("", tagged_forum(stage, *tags))
    for call in (adapter.prepare_to_post(forum), adapter.send(Address(forum.id), Post("Hello"), KEY, 0)):
        error = await refusal(call)
        assert (error.fault, "add a tag called Scheduled" in str(error)) == (Fault.TARGET, True)
