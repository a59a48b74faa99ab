import asyncio
import json
import os
import random
import shutil
import socket
import subprocess
import sys
import threading
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.tools.website import Site
from whenbot.config.errors import BadInput
from whenbot.config.secrecy import Secrets
from whenbot.config.settings import Settings
from whenbot.platforms.directory import BOT_NAME, Said, Transcript
from whenbot.platforms.posts import Fault, PlatformError
from whenbot.schedules.circles import Circle
from whenbot.store.options import Condition, Gate, Options, Step, Watch
from whenbot.store.records import Place
from whenbot.store.states import GateAnswer
from whenbot.tools import contents
from whenbot.tools.gates import GateBroken, Watching, check, check_gate, diffs, feed, processes, uptime
from whenbot.tools.http import Web
from whenbot.tools.journal import Journal
from whenbot.tools.reach import Reach
from whenbot.tools.tool import Effect, Tool, ToolError

BASELINE, SKIP, WAKE, SAY = GateAnswer.BASELINE, GateAnswer.SKIP, GateAnswer.WAKE, GateAnswer.SAY
SECRET = "xoxb-1234-very-secret"
NOON = datetime(2027, 3, 11, 12, tzinfo=UTC)
MARKDOWN = "``` # [Pay](https://pay.example) <https://pay.example> **now** `x` <@U1> @here pay.example ~~a~~ \\"


class Bench:
    """Checks one gate again and again, five minutes apart, as the engine would. It is the adapter too."""

    def __init__(self, site, web, home):
        self.site, self.home = site, home
        self.state, self.now, self.said, self.tools, self.trouble = None, NOON, [], {}, None
        source = Place(platform="slack", id="C1", name="support")
        circle = Circle("", frozenset())
        reach = Reach("slack", "T1", "U1", UTC, NOON, Options(), circle, (), (source,), timedelta(1), schedule_id="ab1")
        self.watching = Watching(web, self, reach, ["127.0.0.1"], self.tools, Secrets(Settings()), Journal(), home)

    def watch(self, watch, *subjects, **more):
        self.gate = Gate(watch=watch, subjects=subjects or (self.site.url + "/",), **more)

    def script(self, text, name="probe.py", **arguments):
        (path := self.home / "gates" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        path.chmod(0o644 if name.endswith(".py") else 0o755)
        self.gate = Gate(watch=Watch.SCRIPT, step=Step(tool=path.stem, arguments=arguments))

    async def check(self, body=None, kind="text/html", status=200):
        if body is not None:
            self.site.serve("/", body if isinstance(body, str) else json.dumps(body), kind, status)
        self.journal, self.now = Journal(), self.now + timedelta(minutes=5)
        watching = replace(self.watching, journal=self.journal, reach=replace(self.watching.reach, now=self.now))
        verdict = await check(self.gate, self.state, watching)
        self.stored, self.state = verdict.state != self.state, json.loads(json.dumps(verdict.state))
        self.findings = verdict.findings
        assert len(self.findings) < 6_100 and len(json.dumps(self.state)) < 101_000
        assert SECRET not in self.findings + self.journal.trace()
        assert verdict.answer in (WAKE, SAY) or "\n" not in self.findings
        return verdict.answer

    async def answers(self, *bodies):
        return [await self.check(body) for body in bodies]

    async def broken(self, *given, **more):
        with pytest.raises(GateBroken) as raised:
            await self.check(*given, **more)
        return raised.value

    async def read(self, channel, since, limit):
        if self.trouble:
            raise self.trouble
        found = sorted((one for one in self.said if one.at > since), key=lambda one: one.at)
        return Transcript(tuple(found[-limit:]), len(found) > limit)


@pytest.fixture
async def bench(tmp_path, monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", SECRET)
    monkeypatch.setattr(uptime, "PAUSE", 0)
    web = Web(["127.0.0.1"])
    async with Site() as site:
        yield Bench(site, web, tmp_path / "home")
    await web.close()


@pytest.fixture
def closed_port():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}/"


def rss(*items):
    return f'<rss version="2.0"><channel>{"".join(f"<item>{one}</item>" for one in items)}</channel></rss>'


def numbered(numbers):
    return rss(*(f"<guid isPermaLink='false'>{n}</guid><title>Post {n} {'x' * 50}</title>" for n in numbers))


async def test_a_page_wakes_for_its_words_and_not_for_its_markup(bench):
    page = "<script>{0}</script><a href='/?s={0}'>Status</a><p>API<p>{1}<p>Web<p>Fine".format
    bench.watch(Watch.PAGE)
    assert await bench.answers(page(1, "Fine"), page(2, "Fine")) == [BASELINE, SKIP]
    assert not bench.stored and bench.findings == f"No change at {bench.site.url}/."
    assert await bench.check(page(3, f"Down {SECRET}")) is WAKE
    assert bench.findings == f"{bench.site.url}/ changed:\n\n```diff\n  API\n- Fine\n+ Down [secret]\n```"
    assert len(bench.journal.entries) == 1
    assert await bench.answers(page(3, f"Down {SECRET}"), page(2, "Fine")) == [SKIP, WAKE]


async def test_a_body_is_parsed_once_and_never_on_the_event_loop(bench, monkeypatch):
    threads, parse = [], contents.contents
    monkeypatch.setattr(contents, "contents", lambda *given: threads.append(threading.get_ident()) or parse(*given))
    bench.watch(Watch.PAGE)
    assert await bench.answers("<p>Once", "<p>Once", "<p id=a>Once", "<p id=a>Once") == [BASELINE, SKIP, SKIP, SKIP]
    assert len(threads) == 2 and threading.get_ident() not in threads


def test_importing_gates_imports_no_parser():
    code = "import sys, whenbot.tools.gates; print({'aiohttp', 'feedparser', 'selectolax', 'w3lib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


@pytest.mark.parametrize("selector", ["#price", "nav STRONG.b", "[title='a b' i]", "nav, nav *", ":is(b,strong)"])
async def test_only_the_selected_part_counts(bench, selector):
    page = "<p>{}</p><nav><strong id=price class=b title='a b'>{}</strong></nav>".format
    bench.watch(Watch.PAGE, part=selector)
    assert await bench.answers(page(1, "$9"), page(2, "$9"), page(2, "$5")) == [BASELINE, SKIP, WAKE]
    assert bench.findings.endswith("```diff\n- $9\n+ $5\n```")
    assert "matches" in str(await bench.broken("<p>Redesigned"))


async def test_a_page_may_be_json_or_a_feed(bench):
    bench.watch(Watch.PAGE)
    assert await bench.answers({"a": 1, "b": 2}, {"b": 2, "a": 1}, {"a": 1, "b": 3}) == [BASELINE, SKIP, WAKE]
    assert '- "b": 2\n+ "b": 3' in bench.findings
    assert await bench.answers(numbered([1]), numbered([1, 2])) == [WAKE, WAKE]
    assert "+ Post 2" in bench.findings


@pytest.mark.parametrize(
    ("body", "status", "transient"),
    [("x", 503, True), ("x", 429, True), ("x", 404, False), ("<script>app()</script>", 200, False)],
)
async def test_a_page_that_cannot_be_read_breaks_the_gate(bench, body, status, transient):
    bench.watch(Watch.PAGE)
    assert (await bench.broken(body, status=status)).transient is transient
    assert len(bench.journal.entries) == 1


async def test_a_change_late_in_a_long_line_is_shown(bench):
    bench.watch(Watch.PAGE)
    await bench.answers("word " * 900 + "before", "word " * 900 + "after")
    assert "word before\n" in bench.findings and "word after\n" in bench.findings


@pytest.mark.parametrize(("count", "expected"), [(5_000, "- (1 line)\n+ News"), (30_000, "too long for me to say")])
async def test_a_huge_page_wakes_from_a_small_state(bench, count, expected):
    lines = [random.Random(number).randbytes(30).hex() for number in range(count)]
    bench.watch(Watch.PAGE)
    await bench.check("\n".join(lines), "text/plain")
    assert await bench.check("\n".join([*lines[:-1], "News"]), "text/plain") is WAKE
    assert expected in bench.findings


def test_a_diff_that_is_out_of_time_is_coarse_but_whole(monkeypatch):
    assert diffs.diff(list("abcde"), list("axcye")) == ["  a", "- b", "+ x", "  c", "- d", "+ y"]
    monkeypatch.setattr(diffs, "SECONDS", -1)
    assert diffs.diff(list("abcde"), list("axcye")) == ["  a", "- b", "- c", "- d", "+ x", "+ c", "+ y"]


async def test_any_subject_wakes_and_a_broken_one_is_reported_and_a_new_one_starts_from_a_baseline(bench, closed_port):
    other = bench.site.serve("/other", "Same")
    bench.watch(Watch.PAGE)
    await bench.check("One")
    bench.watch(Watch.PAGE, other, bench.site.url + "/")
    assert await bench.answers("One", "Two") == [SKIP, WAKE]
    assert other not in bench.findings and len(bench.journal.entries) == 2
    bench.watch(Watch.PAGE, other, closed_port)
    assert "did not accept" in (await check(bench.gate, None, bench.watching)).trouble


@pytest.mark.parametrize("watch", [Watch.PAGE, Watch.JSON, Watch.FEED, Watch.CHANNEL])
async def test_fetched_text_stays_text(bench, watch):
    def body(text):
        item = {"id": text, "title": text, "summary": text, "url": "https://a.example/[x](y)*z*"}
        return {Watch.FEED: {"version": "jsonfeed.org/version/1", "items": [item]}, Watch.JSON: json.dumps(text[:99])}

    bench.watch(watch, "#support" if watch is Watch.CHANNEL else bench.site.url + "/")
    await bench.check(body("a").get(watch, "```\na"), "text/plain")
    text = f"{MARKDOWN}\n```\n# Heading"
    bench.said.append(Said(text, bench.now, text, "", text))
    assert await bench.check(body(text).get(watch, f"```\n{text}"), "text/plain") is WAKE
    blocks = MarkdownIt().enable("strikethrough").parse(bench.findings)
    tokens = [*blocks, *(child for block in blocks for child in block.children or ())]
    kinds = [token.type for token in tokens]
    assert not {"link_open", "heading_open", "s_open", "em_open", "html_inline"} & set(kinds)
    assert kinds.count("fence") == (watch is Watch.PAGE)
    prose = "".join(token.content for token in tokens if token.type == "text")
    assert "pay.example" in bench.findings and "pay.example" not in prose and "@" not in prose


async def test_an_outage_wakes_once_when_it_begins_and_once_when_it_ends(bench):
    bench.watch(Watch.UP)
    assert [await bench.check("", status=status) for status in (200, 200, 503)] == [BASELINE, SKIP, WAKE]
    assert bench.findings == f"{bench.site.url}/ is down: it answered 503." and len(bench.journal.entries) == 2
    assert await bench.check("", status=404) is SKIP and not bench.stored
    assert await bench.check("") is WAKE
    assert bench.findings.endswith("is back up. It was down for about 10 minutes.")


async def test_one_bad_answer_is_not_an_outage(bench):
    bench.watch(Watch.UP)
    await bench.check("")
    good = bench.site.handlers["/"]
    bench.site.serve("/", status=502)
    turns = [bench.site.handlers["/"], good]
    bench.site.handle("/", lambda request: turns.pop(0)(request))
    assert await bench.check() is SKIP and not turns


async def test_silence_is_down_but_our_own_refusal_is_broken(bench, closed_port, monkeypatch):
    bench.watch(Watch.UP, closed_port)
    assert await bench.check() is BASELINE and "did not accept" in bench.findings
    bench.watch(Watch.UP, bench.site.handle("/", lambda _: asyncio.Event().wait()))
    monkeypatch.setattr("whenbot.tools.http.SECONDS", 0.02)
    hasty, guarded = Web(["127.0.0.1"]), Web([])
    bench.watching = replace(bench.watching, web=hasty)
    assert await bench.check() is BASELINE and "did not finish answering" in bench.findings
    bench.watching = replace(bench.watching, web=guarded)
    error = await bench.broken()
    assert "not on the public internet" in str(error) and not error.transient
    await hasty.close()
    await guarded.close()


async def test_a_condition_wakes_only_as_it_becomes_true(bench):
    bench.watch(Watch.JSON, part="price", condition=Condition(operator="<", value=100))
    assert await bench.check({"price": 90}) is BASELINE and bench.findings == "price is 90, and already below 100."
    assert await bench.answers({"price": 80}, {"price": 120}) == [SKIP, SKIP]
    assert bench.findings == "price is 120, and not below 100."
    assert await bench.check({"price": "99.50"}) is WAKE
    assert bench.findings == f"price at {bench.site.url}/ is now 99.50, which is below 100."
    assert await bench.check({"price": 5}) is SKIP and not bench.stored


@pytest.mark.parametrize(
    ("operator", "wanted", "unmet", "met"),
    [
        ("=", "ok", "down", "OK"),
        ("=", "5", 6, 5.0),
        ("=", "true", 1, True),
        ("!=", None, None, "x"),
        (">", "9", "8", "10"),
        (">=", "2027-03-01", "2027-02-28", "2027-03-01"),
        ("<=", 0.1, 0.2, "0.10"),
        ("contains", "stock", "gone", "In Stock"),
        ("contains", 2, [12], [1, "2"]),
    ],
)
async def test_values_compare_as_people_expect(bench, operator, wanted, unmet, met):
    bench.watch(Watch.JSON, part="v", condition=Condition(operator=operator, value=wanted))
    assert await bench.answers({"v": unmet}, {"v": met}) == [BASELINE, WAKE]


@pytest.mark.parametrize("path", ["a-b.c[0].d", "$.a-b.c[-1].d", ".a-b.c.0.d", "$['a-b'][\"c\"][0].d", '["e.f"]'])
async def test_with_no_condition_a_value_wakes_when_it_changes(bench, path):
    bodies = [{"a-b": {"c": [{"d": v}]}, "e.f": v, "noise": n} for n, v in enumerate([None, None, 7])]
    bench.watch(Watch.JSON, part=path)
    assert await bench.answers(*bodies) == [BASELINE, SKIP, WAKE]
    assert bench.findings.endswith("changed from null to 7.")


async def test_a_missing_or_incomparable_value_breaks_the_gate_in_steady_words(bench):
    bench.watch(Watch.JSON, part="price", condition=Condition(operator="<", value=100))
    assert "nothing at “price”" in str(await bench.broken({"cost": 1}))
    assert "did not answer with JSON" in str(await bench.broken("<html>"))
    assert "is null" in str(await bench.broken({"price": None}))
    assert str(await bench.broken({"price": "n/a"})) == str(await bench.broken({"price": "soon"}))


async def test_a_feed_wakes_only_for_items_that_it_has_never_had(bench):
    by_id, by_link = "<guid>1</guid><link>/{0}</link>".format, "<link>/b</link><title>{0}</title>".format
    by_title, new = "<title>C</title>", "<title>New</title><link>/d</link><description>Read it</description>"
    bench.watch(Watch.FEED)
    bodies = rss(by_id("a"), by_link("B"), by_title), rss(by_title, by_link("Edited"), by_id("moved")), rss()
    assert await bench.answers(*bodies) == [BASELINE, SKIP, SKIP] and not bench.stored
    assert await bench.check(rss(by_title, new, new)) is WAKE
    assert bench.findings == f"1 new item at {bench.site.url}/\n\n- **New**: Read it {bench.site.url}/d"
    assert await bench.check(rss(by_id("a"), new)) is SKIP


async def test_items_that_do_not_fit_are_counted_and_none_still_there_is_forgotten(bench, monkeypatch):
    monkeypatch.setattr(feed, "GONE", 0)
    bench.watch(Watch.FEED)
    assert await bench.answers(numbered([0]), numbered(range(201))) == [BASELINE, WAKE]
    assert bench.findings.endswith(f"And {200 - bench.findings.count('**Post')} more items.")
    assert await bench.answers(numbered([0, 999]), numbered([999, 0])) == [WAKE, SKIP]
    assert len(json.dumps(bench.state)) < 200


async def test_a_page_is_followed_to_its_feed_on_an_allowed_host(bench):
    link = "<html><link rel=alternate type=application/rss+xml href='{}'>".format
    bench.watch(Watch.FEED)
    bench.site.serve("/feed", numbered([1]))
    await bench.check(link("/feed"))
    bench.site.serve("/feed", numbered([1, 2]))
    assert await bench.check() is WAKE and len(bench.journal.entries) == 2
    assert "another host" in str(await bench.broken(link(f"http://localhost:{bench.site.port}/feed")))
    assert "is not a feed" in str(await bench.broken("<p>Hello"))


async def test_each_message_by_others_is_reported_once_though_history_lags(bench):
    def say(text, seconds, author="ann"):
        bench.said.append(Said(author, bench.now + timedelta(seconds=seconds), text, f"https://chat.example/{seconds}"))

    bench.watch(Watch.CHANNEL, "#support")
    say("Before", 299)
    assert await bench.check() is BASELINE
    say("Mine", 10, BOT_NAME)
    assert await bench.check() is SKIP and not bench.stored
    say("Help", 298)
    assert await bench.check() is WAKE
    assert bench.findings == "1 new message in #support:\n\n- **ann** (Thu 12:14): Help https://chat.example/298"
    bench.said[-1] = replace(bench.said[-1], text="Help, edited")
    say("Lagged", -3)
    assert await bench.check() is WAKE and "Lagged" in bench.findings and "Help" not in bench.findings
    assert {await bench.check() for _ in range(15)} == {SKIP}


@pytest.mark.parametrize("fault", Fault)
async def test_a_platforms_error_passes_through_and_is_counted(bench, fault):
    bench.watch(Watch.CHANNEL, "#support")
    bench.trouble = PlatformError(fault, "No.")
    with pytest.raises(PlatformError) as raised:
        await bench.check()
    assert raised.value is bench.trouble and len(bench.journal.entries) == 1


async def test_a_tool_wakes_when_its_result_changes_and_must_only_read(bench):
    results = [{"a": 1, "b": 2}, '{"b": 2, "a": 1}', {"a": 1, "b": SECRET}]

    async def call(arguments):
        if not results:
            raise ToolError(f"No {arguments['repo']} for {SECRET} at {datetime.now(UTC).isoformat()}")
        return results.pop(0)

    bench.watch(Watch.TOOL, step=Step(tool="git_status", arguments={"repo": "bot"}))
    assert "no tool called" in str(await bench.broken())
    for effect in (Effect.ACTS, Effect.KEEPS):
        bench.tools["git_status"] = Tool("git_status", "", {}, call, effect)
        assert "may change something" in str(await bench.broken())
    bench.tools["git_status"] = Tool("git_status", "", {}, call)
    assert await bench.answers(None, None, None) == [BASELINE, SKIP, WAKE]
    assert '- "b": 2\n+ "b": "[secret]"' in bench.findings
    first, second = await bench.broken(), await bench.broken()
    assert str(first) == str(second) and "No bot for [secret]" in str(first)


async def test_a_script_gets_its_state_and_none_of_the_bots_secrets(bench):
    bench.script(
        "import json, os, sys\n"
        "given = json.load(sys.stdin) | {'env': list(os.environ), 'here': os.listdir()}\n"
        "print(json.dumps({'answer': 'say', 'findings': given} | ({} if given['state'] else {'state': 7})))",
        limit=3,
    )
    assert await bench.answers(None, None, None) == [BASELINE, SAY, SAY] and not bench.stored
    got = json.loads(bench.findings.removeprefix("```json").removesuffix("```"))
    assert not [name for name in got.pop("env") if name.startswith(("SLACK", "WHENBOT"))]
    assert got == {"state": 7, "arguments": {"limit": 3}, "now": bench.now.isoformat(), "schedule": "ab1", "here": []}
    assert len(bench.journal.entries) == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (f"echo one >&2; echo $(date +%T) $HOME {SECRET} >&2; exit 3", "status 3. It said: … . [secret]"),
        ("echo hello", "one JSON object"),
        ("""echo '{"answer": "baseline"}'""", "wake, skip or say"),
        ("""printf '{"answer": "skip", "state": "%0200000d"}' 1""", "a state of more than"),
        ("yes", "printed more than"),
    ],
)
async def test_a_script_that_misbehaves_breaks_the_gate(bench, line, cause):
    bench.script(f"#!/bin/sh\n{line}", "probe.sh")
    assert cause in str(await bench.broken())


@pytest.mark.parametrize("ending", ["timeout", "cancellation", "exit"])
async def test_no_child_of_a_script_outlives_its_check(bench, tmp_path, monkeypatch, ending):
    os.mkfifo(pipe := tmp_path / "alive")
    monkeypatch.setattr(processes, "SECONDS", 0.5 if ending == "timeout" else 30)
    last = """echo '{"answer": "skip"}'""" if ending == "exit" else "wait"
    bench.script(f"#!/bin/sh\nexec 3>{pipe}\nsleep 100 &\necho started >&3\n{last}", "probe.sh")
    checking = asyncio.create_task(bench.check())
    with await asyncio.to_thread(pipe.open) as alive:
        await asyncio.to_thread(alive.readline)
        if ending == "cancellation":
            checking.cancel()
        assert await asyncio.to_thread(alive.read) == ""  # once no process holds the other end
    [outcome] = await asyncio.gather(checking, return_exceptions=True)
    expected = {"timeout": GateBroken, "cancellation": asyncio.CancelledError, "exit": GateAnswer}
    assert isinstance(outcome, expected[ending])


async def test_the_disk_example_reports_a_full_disk_once_and_then_its_recovery(bench):
    example = (Path(__file__).parents[2] / "examples/gates/disk_space.py").read_text()

    async def at(percent):
        disk = shutil.disk_usage(".")._replace(used=percent * 10**9, free=(100 - percent) * 10**9)
        fake = f"import shutil, types\nshutil.disk_usage = lambda _: types.SimpleNamespace(**{disk._asdict()})\n"
        bench.script(fake + example, percent=80)
        return await bench.check()

    assert [await at(percent) for percent in (85, 85, 79, 50)] == [BASELINE, WAKE, SKIP, SAY]
    assert bench.findings == "The disk has room again: 50% of `/` is in use, and 50.0 GB is free."
    bench.script(example)
    assert await bench.check() is BASELINE and "GB is free" in bench.findings


@pytest.mark.parametrize(
    ("watch", "name", "refusal"),
    [
        (Watch.PAGE, "div >", "not a CSS selector"),
        (Watch.PAGE, "p[", "not a CSS selector"),
        (Watch.JSON, "items[*].id", "not a path"),
        (Watch.JSON, "a..b", "not a path"),
        (Watch.JSON, "price < 5", "not a path"),
        (Watch.TOOL, "read_dm", "channel gate"),
        (Watch.TOOL, "search_memory", "own notes"),
        (Watch.TOOL, "ask_agent", "no model"),
        (Watch.TOOL, "push", "acts on nothing"),
        (Watch.SCRIPT, "nothing", "There are: notes.txt, probe.py."),
        (Watch.SCRIPT, "../gates/probe.py", "no script called"),
        (Watch.SCRIPT, "notes", "not executable"),
    ],
)
async def test_a_gate_that_cannot_work_is_refused_when_it_is_saved(bench, watch, name, refusal):
    bench.script("")
    (bench.home / "gates/notes.txt").touch()
    await check_gate(bench.gate, bench.home)
    with pytest.raises(BadInput, match=refusal):
        await check_gate(Gate(watch=watch, subjects=(bench.site.url,), part=name, step=Step(tool=name)), bench.home)
    assert not bench.site.requests
