from dataclasses import replace

import pytest
from aiohttp import web

from tests.discord_adapter.running import CARD, KEY, refusal, running, send_all
from tests.stages.discord import DiscordStage
from tests.stages.discord.world import May, Refusal, now
from whenbot.platforms.cards import Card
from whenbot.platforms.events import Reply, Upload
from whenbot.platforms.posts import FILE_BYTES, FILES, Address, Fault, File, Post
from whenbot_discord.files import is_discords

PICTURE = b"\x89PNG\r\n\x00\xff"


def file(name="café 1.png", content=PICTURE):
    return File("digest", name, len(content), content)


def upload(stage, content=PICTURE):
    return Upload("a.png", len(content), stage.files.store("a.png", content)["url"])


@pytest.fixture
def to(stage):
    return Address(stage.ids["eng"])


@pytest.mark.parametrize("act", ["command", "mention", "dm"])
@pytest.mark.parametrize("text", ["import", ""])
async def test_an_attached_file_is_fetched_without_the_token(stage, script, adapter, act, text):
    await getattr(stage, act)("member", text, files={"a.png": PICTURE})
    (attached,) = script.events[0].files
    assert (script.events[0].text, attached.name, attached.size) == (text, "a.png", len(PICTURE))
    assert await adapter.download(attached, len(PICTURE)) == PICTURE
    assert "Authorization" not in stage.files.requests[0]


@pytest.mark.parametrize(("declared", "requests"), [(1001, 0), (5, 1)])
async def test_a_file_over_the_limit_is_refused_whatever_size_it_claims(stage, adapter, declared, requests):
    error = await refusal(adapter.download(replace(upload(stage, b"x" * 1001), size=declared), 1000))
    assert (error.fault, "too large" in str(error), len(stage.files.requests)) == (Fault.PAYLOAD, True, requests)


async def test_an_expired_file_is_asked_for_again(stage, adapter):
    expired = upload(stage)
    stage.files.contents.clear()
    error = await refusal(adapter.download(expired, 1000))
    assert (error.fault, "Attach it again" in str(error)) == (Fault.PAYLOAD, True)


async def test_nothing_is_fetched_from_another_host_even_by_a_redirect():
    @web.middleware
    async def redirecting(request, handler):
        if request.path == "/moved":
            raise web.HTTPFound(elsewhere.url)
        return await handler(request)

    stage = DiscordStage()
    stage.middlewares.append(redirecting)
    async with stage, running(stage) as adapter:
        moved = Upload("a.png", 1, f"http://{stage.files.host}/moved")
        stage.files.host = await stage.listen()
        elsewhere = upload(stage)
        assert [(await refusal(adapter.download(each, 1000))).fault for each in (elsewhere, moved)] == [
            Fault.PAYLOAD
        ] * 2
    assert stage.files.requests == []


def test_only_the_cdn_itself_over_https_is_discords():
    own = ["https://cdn.discordapp.com/attachments/1/2/a.png?hm=1", "https://media.discordapp.net:443/a.png"]
    others = ["http://cdn.discordapp.com/a", "https://cdn.discordapp.com.example/a", "https://cdn.discordapp.com:8/a"]
    others += ["https://cdn.discordapp.com@a.example/a", "https://[", "/a", ""]
    assert [url for url in own + others if is_discords(url, None)] == own


async def test_files_go_once_on_the_last_part_which_is_found_like_any_other(stage, adapter, to):
    files = tuple(file(f"{n}.bin", bytes([n]) * (FILE_BYTES // FILES)) for n in range(FILES))
    post, since = Post("word " * 500, files=files), now()
    receipts = await send_all(adapter, to, post)
    assert await adapter.send(to, post, KEY, 1) == receipts[1]
    assert [seen.files for seen in stage.seen] == [{}, {each.name: each.content for each in files}]
    assert await adapter.find(to, post, KEY, 1, since) == receipts[1]


async def test_a_file_needs_no_text_and_a_card_is_not_taken_for_it(stage, adapter, to):
    post, since = Post("", files=(file(),)), now()
    await stage.mention("member", "list")
    assert await adapter.find(to, post, KEY, 0, since) is None
    receipt = await adapter.send(to, post, KEY, 0)
    assert (stage.seen[1].body, stage.seen[1].files) == ("", {"café 1.png": PICTURE})
    assert await adapter.find(to, post, KEY, 0, since) == receipt


async def test_a_name_that_would_break_the_request_is_tidied(stage, adapter, to):
    await adapter.send(to, Post("hi", files=(file('a\n"b".png'), file(""))), KEY, 0)
    assert list(stage.seen[0].files) == ["a 'b'.png", "file"]


@pytest.mark.parametrize(("told", "text"), [(True, "word " * 500), (False, "hi")], ids=["told", "not told"])
async def test_without_attach_files_nothing_is_posted_and_the_fix_is_named(stage, script, adapter, to, told, text):
    if told:
        stage.overwrite("eng", "whenbot", deny=May.ATTACH)
        await stage.until(lambda: script.events)
    else:
        stage.world.overwrite(to.id, stage.ids["whenbot"], deny=May.ATTACH)
    error = await refusal(adapter.send(to, Post(text, files=(file(),)), KEY, 0))
    assert (error.fault, "Attach Files" in str(error), stage.seen) == (Fault.TARGET, True, [])


async def test_refused_buttons_do_not_cost_the_files(stage, adapter, to):
    stage.fail_posts(Refusal(400, 50035, "Invalid Form Body"))
    await adapter.send(to, Post("hi", buttons=CARD.buttons, files=(file("a"),)), KEY, 0)
    assert [(seen.files, seen.buttons) for seen in stage.seen] == [({"a": PICTURE}, {})]


async def test_a_request_that_is_too_large_is_not_retried(stage, adapter, to):
    stage.fail_posts(Refusal(413, 0, "A proxy's refusal"))
    assert (await refusal(adapter.send(to, Post("hi", files=(file(),)), KEY, 0))).fault is Fault.PAYLOAD


async def test_a_posts_files_outlast_an_update_and_clicks_and_a_cards_own_do_not(stage, script, adapter, to):
    receipt = await adapter.send(to, Post("hi", files=(file("card.txt"),)), KEY, 0)
    await adapter.update(to, receipt.id, Post("hello", buttons=CARD.buttons))
    script.reply = Reply(Card(typed="z" * 5000, buttons=CARD.buttons))
    seen = await stage.click("member", stage.seen[0], "Pause")
    assert list(seen.files) == ["card.txt", "request.txt"]
    script.reply = Reply(Card("Done"))
    await stage.click("member", seen, "Pause")
    assert (seen.text, seen.files) == ("Done", {"card.txt": PICTURE})
