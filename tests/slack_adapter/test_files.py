from dataclasses import replace
from datetime import UTC, datetime

import pytest
from yarl import URL

from whenbot.platforms.posts import FILE_BYTES, FILES, Address, Fault, File, PlatformError, Post
from whenbot_slack import api
from whenbot_slack.downloads import is_slacks

KEY, OTHER_KEY = "0" * 21, "1" * 21
CONTENTS = {"a & b.png": b"\x89PNG\0", "page.html": b"<!DOCTYPE html>"}
POST = Post("Agenda", files=tuple(File(name, name, len(content), content) for name, content in CONTENTS.items()))
ENG = Address("C0ENG")


@pytest.fixture
async def upload(stage, bot):
    await stage.dm("member", "import", files={"a.csv": b"0123456789"})
    return bot.events[0].files[0]


async def refusal(call):
    with pytest.raises(PlatformError) as raised:
        await call
    return raised.value


async def send_both(bot, address=ENG, key=KEY):
    first = await bot.adapter.send(address, POST, key, 0)
    return first, await bot.adapter.send(address, POST, key, 1, first.id)


@pytest.mark.parametrize("act", ["mention", "dm"])
async def test_attached_files_can_be_downloaded_html_too(stage, bot, act):
    await getattr(stage, act)("member", "", files=CONTENTS)
    assert {one.name: await bot.adapter.download(one, one.size) for one in bot.events[0].files} == CONTENTS


@pytest.mark.parametrize("declared", [10, 1])
async def test_a_download_stops_at_the_limit_whatever_size_was_declared(bot, upload, declared):
    error = await refusal(bot.adapter.download(replace(upload, size=declared), 9))
    assert (error.fault, "too large" in str(error)) == (Fault.PAYLOAD, True)


@pytest.mark.parametrize("how", ["redirect", "page"])
async def test_the_sign_in_page_is_not_taken_for_the_file(stage, bot, upload, how):
    stage.methods.scopes.remove("files:read")
    stage.server.spoil("download", "200", times=how == "page")
    error = await refusal(bot.adapter.download(upload, 1000))
    assert (error.fault, "files:read" in str(error)) == (Fault.PAYLOAD, True)


async def test_the_token_goes_to_no_other_host_directly_or_by_redirect(stage, bot, upload):
    elsewhere = upload.url.replace(stage.server.url, await stage.server.listen())
    stage.server.spoil("download", elsewhere)
    for url in (upload.url, elsewhere, ""):
        assert (await refusal(bot.adapter.download(replace(upload, url=url), 10))).fault is Fault.PAYLOAD
    assert [headers["Host"] for headers in stage.server.called("download")] == [URL(stage.server.url).authority]


async def test_a_redirect_within_slack_is_followed(stage, bot, upload):
    stage.server.spoil("download", upload.url)
    assert await bot.adapter.download(upload, 10) == b"0123456789"


@pytest.mark.parametrize(
    ("url", "trusted"),
    [
        ("https://files.slack.com/files-pri/a", True),
        ("https://proxy.example/files-pri/a", True),
        ("http://files.slack.com/a", False),
        ("https://files.slack.com:8443/a", False),
        ("https://files.slack.com.example/a", False),
        ("https://files.slack.com@a.example/a", False),
    ],
)
def test_only_slacks_file_hosts_and_the_configured_one_are_trusted(url, trusted):
    assert is_slacks(URL(url), URL("https://proxy.example/api/")) is trusted


@pytest.mark.parametrize("place", ["channel", "thread", "person"])
async def test_files_follow_the_text_to_the_same_place_and_are_found_and_deleted_there(stage, bot, place):
    thread, since = stage.say("member", "eng", "a question") if place == "thread" else "", datetime.now(UTC)
    address = Address(stage.ids["member" if place == "person" else "eng"], place == "person", thread)
    first, second = await send_both(bot, address)
    text, files = stage.seen
    assert (first.more, second.more, text.body, files.files) == (True, False, "Agenda", CONTENTS)
    assert (files.where, files.thread) == (text.where, thread)
    assert [await bot.adapter.find(address, POST, KEY, part, since, first.id) for part in (0, 1)] == [first, second]
    for _ in range(2):
        await bot.adapter.delete(address, second.id)
    assert (text.deleted, files.deleted, stage.files.held) == (False, True, {})


@pytest.mark.parametrize("footer", ["", "Scheduled by member"])
async def test_files_with_no_text_still_have_a_first_part(bot, footer):
    text, files = await bot.send("", footer=footer, files=POST.files)
    assert (text.text, files.files) == (footer or "a & b.png, page.html", CONTENTS)


async def test_the_most_and_largest_files_follow_every_part_of_a_long_text(stage, bot):
    size = FILE_BYTES // FILES
    files = tuple(File(str(number), f"{number}.bin", size, bytes([number]) * size) for number in range(FILES))
    parts = await bot.send("&" * 4000, files=files)
    assert [seen.files for seen in parts] == [{}, {}, {file.name: file.content for file in files}]
    assert not any("Authorization" in headers for headers in stage.server.called("upload"))


async def test_files_whose_answer_was_lost_are_found_and_another_posts_are_not_taken_for_them(stage, bot):
    since = datetime.now(UTC)
    first = await bot.adapter.send(ENG, POST, KEY, 0)
    _, others = await send_both(bot, key=OTHER_KEY)
    assert await bot.adapter.find(ENG, POST, KEY, 1, since, first.id) is None
    stage.server.spoil("files.completeUploadExternal", "lost")
    assert (await refusal(bot.adapter.send(ENG, POST, KEY, 1, first.id))).fault is Fault.UNKNOWN
    assert await bot.adapter.find(ENG, POST, KEY, 1, since, first.id) not in (None, others)


async def test_files_whose_mark_is_refused_go_without_it_and_are_still_found(stage, bot):
    since = datetime.now(UTC)
    stage.server.spoil("files.completeUploadExternal", "invalid_blocks")
    first, second = await send_both(bot)
    assert await bot.adapter.find(ENG, POST, KEY, 1, since, first.id) == second
    later = await bot.adapter.send(ENG, POST, OTHER_KEY, 0)
    assert await bot.adapter.find(ENG, POST, OTHER_KEY, 1, since, later.id) is None


@pytest.mark.parametrize(
    ("method", "how", "fault"),
    [
        ("files.getUploadURLExternal", "502", Fault.RETRY),
        ("files.getUploadURLExternal", "storage_limit_reached", Fault.PAYLOAD),
        ("upload", "503", Fault.RETRY),
        ("upload", "413", Fault.PAYLOAD),
        ("upload", "hang", Fault.RETRY),
        ("files.completeUploadExternal", "502", Fault.UNKNOWN),
    ],
)
async def test_only_the_sharing_of_files_can_have_an_unknown_fate(stage, bot, monkeypatch, method, how, fault):
    if how == "hang":
        monkeypatch.setattr(api, "DEADLINE", 0.3)
    stage.server.spoil(method, how)
    assert ((await refusal(bot.adapter.send(ENG, POST, KEY, 1))).fault, stage.seen) == (fault, [])


async def test_a_missing_scope_fails_only_that_post_and_is_named(stage, bot):
    stage.methods.scopes.remove("files:write")
    error = await refusal(send_both(bot))
    assert (error.fault, "files:write" in str(error)) == (Fault.PAYLOAD, True)


async def test_an_empty_file_is_refused_by_name(bot):
    error = await refusal(bot.send("Agenda", files=(File("0", "empty.txt", 0),)))
    assert (error.fault, "empty.txt" in str(error)) == (Fault.PAYLOAD, True)
