from datetime import timedelta

import pytest

from tests.discord_adapter.running import running
from tests.stages.discord.world import May, now
from whenbot.platforms.posts import Fault, PlatformError
from whenbot_discord import reading


def ago(minutes):
    return now() - timedelta(minutes=minutes)


async def test_public_threads_are_read_in_order_and_private_ones_are_not(stage, adapter, eng):
    world = stage.world
    old = stage.say("member", "eng", "an old question", at=ago(90))
    stage.say("other", "eng", "a new answer", thread=old, at=ago(30))
    stage.say("member", "eng", "archived", thread=world.add_thread(eng.id, "done", archived=True), at=ago(20))
    stage.say("member", "eng", "hidden", thread=world.add_thread(eng.id, "hush", [stage.ids["whenbot"]]))
    stage.say("member", "support", "elsewhere", thread=world.add_thread(stage.ids["support"], "ticket"))
    stage.say("guest", "eng", "latest", at=ago(10))
    transcript = await adapter.read(eng, ago(60), 10)
    assert [(said.author, said.text, said.thread) for said in transcript.messages] == [
        ("other", "a new answer", "an old question"),
        ("member", "archived", "done"),
        ("guest", "latest", ""),
    ]
    assert not transcript.cut_short
    assert f"/{stage.workspace}/{old}/" in transcript.messages[0].link


@pytest.mark.parametrize(("limit", "cut_short"), [(120, True), (130, False)])
async def test_the_newest_are_kept_and_a_cut_is_owned_up_to(stage, adapter, eng, limit, cut_short):
    for number in range(130):
        stage.say("member", "eng", str(number))
    transcript = await adapter.read(eng, ago(1), limit)
    assert [said.text for said in transcript.messages] == [str(number) for number in range(130 - limit, 130)]
    assert transcript.cut_short is cut_short


async def test_a_forum_is_read_through_its_latest_posts(stage, monkeypatch):
    monkeypatch.setattr(reading, "THREAD_LIMIT", 2)
    forum = stage.ids["ideas"]
    for name in "abc":
        stage.say("member", "ideas", name, thread=stage.world.add_thread(forum, name))
    async with running(stage) as adapter:
        transcript = await adapter.read(await adapter.channel("", forum), ago(1), 10)
    assert ([said.text for said in transcript.messages], transcript.cut_short) == (["b", "c"], True)


async def test_names_stand_for_ids_and_embeds_are_text(stage, adapter, eng):
    stage.say("member", "eng", f"{stage.tag('other')} ask {stage.tag('team')} in {stage.tag('support')}")
    alert = {"type": "rich", "title": "Disk full", "fields": [{"name": "Host", "value": "db1"}]}
    layout = {"type": 17, "components": [{"type": 10, "content": "Build failed"}]}
    await stage.write("robot", "", answered=False, embeds=[alert, {"type": "link", "title": "A preview"}])
    await stage.write("robot", "", answered=False, components=[layout])
    await stage.write("guest", "a thread's name", answered=False, type=18)
    assert [said.text for said in (await adapter.read(eng, ago(1), 10)).messages] == [
        "@other ask @team in #support",
        "Disk full\nHost: db1",
        "Build failed",
    ]


async def test_a_poll_is_read_with_its_votes(stage, adapter, eng):
    answers = [{"answer_id": id, "poll_media": {"text": text}} for id, text in ((1, "Friday"), (2, "Monday"))]
    results = {"is_finalized": False, "answer_counts": [{"id": 1, "count": 3, "me_voted": False}]}
    poll = {"question": {"text": "Ship when?"}, "answers": answers, "results": results, "expiry": now().isoformat()}
    await stage.write("member", "", answered=False, poll=poll)
    (said,) = (await adapter.read(eng, ago(1), 10)).messages
    assert said.text == "[poll: Ship when?]\nFriday: 3\nMonday: 0"


@pytest.mark.parametrize("lacking", ["Message Content Intent", "Read Message History"])
async def test_reading_is_refused_with_the_fix_where_discord_would_give_blanks(stage, adapter, eng, lacking):
    await adapter.prepare_to_read(eng)
    if lacking == "Message Content Intent":
        stage.content_intent = False
    else:
        stage.overwrite("eng", "whenbot", deny=May.READ_HISTORY)
    for call in (adapter.prepare_to_read(eng), adapter.read(eng, ago(1), 10)):
        with pytest.raises(PlatformError, match=lacking) as raised:
            await call
        assert raised.value.fault is Fault.TARGET
