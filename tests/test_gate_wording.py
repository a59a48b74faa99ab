"""Gates and watchers in words. The sentences are model-written and model-labelled."""

import time
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.test_clauses import SEEDED, json_values, names, step, texts
from tests.timing.viewpoints import VIEW, rule_of
from whenbot.config.errors import BadInput
from whenbot.schedules.clauses import (
    Clauses,
    Watcher,
    opens_with_clause,
    read_arguments,
    read_clauses,
    read_gate,
    read_watcher,
    take_clauses,
    write_arguments,
    write_clauses,
    write_gate,
)
from whenbot.store.options import Condition, Gate, Options, Step, Watch
from whenbot.timing import is_talk, read_request

U = "https://example.com/status"


def gate(watch, *subjects, part=""):
    return Gate(watch=watch, subjects=subjects or (U,), part=part)


def value(part, operator, value):
    return Gate(watch=Watch.JSON, subjects=(U,), part=part, condition=Condition(operator=operator, value=value))


PAGE, UP, FEED, SUPPORT = gate(Watch.PAGE), gate(Watch.UP), gate(Watch.FEED), gate(Watch.CHANNEL, "#support")
TOOL = Gate(watch=Watch.TOOL, step=step("git_log", repo_path="/srv/app"))
SCRIPT = Gate(watch=Watch.SCRIPT, step=step("disk_space", percent=90))

# The first wording of each is the one that is written.
MEANINGS = [
    (
        [
            *(f"when {U} changes", f"Only if {U} has changed.", f"whenever <{U}> is updated", f"`{U}` changes"),
            *(f"if <{U}|our status> changes", "when <http://example.com/status|example.com/status> changes"),
            *("when example.com/status changes", f"when the page at {U} changes", f"if anything changes on {U}!"),
        ],
        PAGE,
    ),
    (
        [f'when "#s" on {U} changes', f"when the “#s” part of {U} changes", f"when `#s` in {U} changes"],
        gate(Watch.PAGE, part="#s"),
    ),
    (
        [
            *(f"when {U} is down or back up", f"if {U} is down", f"when {U} goes down", f"when {U} is back up"),
            *(f"when {U} goes offline or comes back", f"when the API at {U} stops responding"),
        ],
        UP,
    ),
    (
        [f"when a.b at {U} is below 1000", f"if a.b in {U} drops below $1,000.", f"when `a.b` at {U} < 1000"],
        value("a.b", "<", 1000),
    ),
    ([f"when n at {U} is at least 0.5", f"when n at {U} >=.5", f"when n at {U} is 0.5 or more"], value("n", ">=", 0.5)),
    ([f"when n at {U} is at most -3", f"when n at {U} is no more than -3"], value("n", "<=", -3)),
    ([f'when s at {U} is not "ok"', f"when s at {U} isn’t ok", f"when s at {U} != 'ok'"], value("s", "!=", "ok")),
    ([f'when v at {U} is "1.2.3"', f"when v at {U} changes to 1.2.3."], value("v", "=", "1.2.3")),
    ([f'when status at {U} is "down"', f"when status at {U} is down"], value("status", "=", "down")),
    ([f"when a[0].ok at {U} is false", f"when a[0].ok at {U} becomes False"], value("a[0].ok", "=", False)),
    ([f'when tags at {U} contains "a b"'], value("tags", "contains", "a b")),
    (
        [f"when data.info at {U} changes", f"when <http://data.info|data.info> in {U} changes"],
        gate(Watch.JSON, part="data.info"),
    ),
    ([f'when JSON "page" at {U} changes', f"when the page field at {U} changes"], gate(Watch.JSON, part="page")),
    (
        [f"when {U} has new items", f"when {U} publishes a new article", f"when there’s something new on {U}."],
        FEED,
    ),
    (
        ["when https://a.com, https://b.org and https://c.io have new items", "a.com,b.org, or c.io has new posts"],
        gate(Watch.FEED, "https://a.com", "https://b.org", "https://c.io"),
    ),
    (
        ['when "https://a.com/A_(b)" changes', "there is a change to a.com/A_(b)."],
        gate(Watch.PAGE, "https://a.com/A_(b)"),
    ),
    (["when #support has new messages", "when someone posts in #support.", "if #support gets a message"], SUPPORT),
    (["when <#C1|a> and <#2> have new messages"], gate(Watch.CHANNEL, "<#C1|a>", "<#2>")),
    (["when tool git_log repo_path=/srv/app changes", 'if tool git_log {"repo_path": "/srv/app"} changes'], TOOL),
    (["when script disk_space percent=90 says so", "when script disk_space with percent=90."], SCRIPT),
]


@pytest.mark.parametrize(("wordings", "meaning"), MEANINGS)
def test_near_wordings_give_the_same_gate(wordings, meaning):
    assert [read_gate(wording) for wording in wordings] == [meaning] * len(wordings)
    assert write_gate(meaning) == wordings[0]


@pytest.mark.parametrize(
    ("wording", "reason"),
    [
        ("when our page changes", "`when URL changes`"),
        ("when setup.py changes", "https://"),
        (f"when {U} changes a lot", "“a lot”"),
        (f"when {U} is down for 5 minutes", "“for 5 minutes”"),
        (f"when {U} contains sale", "Only a JSON value"),
        (f'when ".price" on {U} is below 5', "Only a JSON value"),
        (f"when n at {U} is above 10k", "not a number"),
        (f"when n at {U} is below 1,5", "not a number"),
        (f"when n at {U} reaches 5", "at least or at most"),
        (f"when n at {U} is empty", "quotes"),
        (f"when checkout at {U} is down", "site itself"),
        (f"when {U} and #support change", "can't tell"),
        ("when #support is down", "only for new messages"),
        ("when tool git_log", "can't tell"),
        (f"when {', '.join(f'{U}/{n}' for n in range(11))} change", "up to 10"),
    ],
)
def test_a_doubtful_gate_is_refused_with_the_reason(wording, reason):
    for read in (read_gate, read_clauses):
        with pytest.raises(BadInput, match=reason):
            read(wording)


@pytest.mark.parametrize("wording", [f"when div.price on {U} changes", f'when "div.price" at {U} changes'])
def test_a_part_that_could_be_css_or_json_is_refused_with_both(wording):
    with pytest.raises(BadInput) as refusal:
        read_gate(wording)
    offered = [read_gate(offer) for offer in str(refusal.value).split("`")[1:4:2]]
    assert offered == [gate(Watch.PAGE, part="div.price"), gate(Watch.JSON, part="div.price")]


def several(subjects):
    return st.lists(subjects, min_size=1, max_size=10, unique=True).map(tuple)


paths = st.text("ab/.,;:?&=#()[]'\"`’!*<é", max_size=6)
urls = several(st.builds("{}/{}".format, st.sampled_from(["https://name.com", "http://localhost:8080"]), paths))
parts = texts | names | st.sampled_from(["a.b", "a[0].b", "$.a", ".a", "#a", "page", "json", "the", "script", "a.com"])
conditions = st.builds(Condition, value=json_values)
arguments = st.dictionaries(names | texts, json_values | names | paths, max_size=3)
gates = st.one_of(
    st.builds(Gate, watch=st.just(Watch.PAGE), subjects=urls, part=parts),
    st.builds(Gate, watch=st.sampled_from([Watch.UP, Watch.FEED]), subjects=urls),
    st.builds(Gate, watch=st.just(Watch.JSON), subjects=urls, part=parts, condition=st.none() | conditions),
    st.builds(
        Gate, watch=st.just(Watch.CHANNEL), subjects=several(st.sampled_from(["#a", "<#C1|a, b>", "<#1>", "slack:C1"]))
    ),
    st.builds(
        Gate,
        watch=st.sampled_from([Watch.TOOL, Watch.SCRIPT]),
        step=st.builds(Step, tool=names | texts, arguments=arguments),
    ),
)


@SEEDED
@given(gates)
def test_a_written_gate_reads_back_the_same_wherever_it_stands(gate):
    written, options = write_gate(gate), Options(gate=gate, saved="a')")
    assert written.startswith("when ") and read_gate(written).model_dump_json() == gate.model_dump_json()
    assert Options(**read_clauses("; ".join(write_clauses(options, (), ()))).options) == options
    for request in (f"prompt daily {written}: go", f"prompt daily ({written}): go"):
        assert take_clauses(request) == ("prompt daily: go", Clauses({"gate": gate}))
    assert read_watcher(f"tell me {written}, hourly") == Watcher(gate, "hourly", ("me",), Clauses())


@SEEDED
@given(arguments)
def test_written_arguments_read_back_the_same(arguments):
    assert read_arguments(write_arguments(arguments)) == arguments


def test_a_gate_is_one_setting_among_others():
    clauses = read_clauses("hold, only when a.com, name.com and b.com/x;y change, named x; actions 2")
    watched = gate(Watch.PAGE, "https://a.com", "https://name.com", "https://b.com/x;y")
    assert clauses == Clauses({"hold": True, "gate": watched, "actions": 2}, name="x")
    for wording in (f"gate {U} changes", f"gate: when {U} changes", f"set the gate to {U} changes"):
        assert read_clauses(wording).options == {"gate": PAGE}
    for wording in ("gate none", "no gate", "remove the gate"):
        assert read_clauses(wording).options == {"gate": None}


def test_an_edit_of_a_gate_is_told_from_a_new_time():
    clauses = [f"when <{U}> changes", f"if {U} is slow", "when someone posts in #a", "no gate", "active 9am-5pm"]
    others = ["if possible 10am", "when I get in", "only on Mondays", "every time", "gate 12", "if #eng agrees", "when"]
    assert [text for text in clauses + others if opens_with_clause(text)] == clauses


@pytest.mark.parametrize(
    ("typed", "kind", "text", "options"),
    [
        (f"prompt hourly in #ops when {U} changes: say if a.com is down", "prompt", "say if a.com is down", PAGE),
        (f"prompt hourly when there are new posts on {U}: go", "prompt", "go", FEED),
        (f"prompt when <{U}|x> changes, hourly in #ops: read <{U}|x>", "prompt", f"read <{U}|x>", PAGE),
        (f'remind #ops hourly if {U} is down "The site is down"', "message", "The site is down", UP),
        (f"remind #ops hourly (if {U} is down) to look", "message", "look", UP),
        (f'tell #ops hourly if s at {U} is “bad” "Look"', "message", "Look", value("s", "=", "bad")),
        (f"flow hourly in #ops when {U} has new items: releases repo=a/b", "flow", "releases repo=a/b", FEED),
        ("routine hourly in #ops but only when someone posts in #support: help", "routine", "help", SUPPORT),
        ("prompt hourly in #ops when script disk_space percent=90: tidy", "prompt", "tidy", SCRIPT),
        ("routine every hour in #ops: keep an eye on #alerts", "routine", "keep an eye on #alerts", {}),
        ("flow hourly at most $5 a month: releases count=3", "flow", "releases count=3", {"budget": 5}),
        (
            "routine hourly active 22:00-06:00 in #ops, at most 3 actions: go",
            *("routine", "go", {"hours": (1320, 360), "actions": 3}),
        ),
    ],
)
def test_a_gate_is_taken_from_the_head_of_a_request(typed, kind, text, options):
    rest, clauses = take_clauses(typed)
    request = read_request(rest, VIEW)
    assert clauses.options == ({"gate": options} if isinstance(options, Gate) else options)
    assert (request.kind, request.text, request.rule.describe()) == (kind, text, rule_of("hourly").describe())
    assert read_watcher(typed) is None and not is_talk(typed)


@pytest.mark.parametrize(
    "typed",
    [
        "remind me at 5 when I get home to call Jo",
        "remind me at 5 when I get home to check example.com",
        "remind me at 5 (if the plan changes) to call Jo",
        "remind me at 5pm (gate 12) to board",
        "remind me at 5 when the script finishes to call Jo",
        "remind me at 5 if script fails to call Jo",
        "remind me at 5 if example.com is slow to call Jo",
        "remind me at 5pm (actions: retro) to go",
        "watch episodes on example.com tonight",
        "remind me at 5 if #eng agrees to ship",
        f"remind me at 5 to see if {U} is down",
        f'remind me at 5 "if {U} is down, call Jo"',
        f"prompt daily: when {U} changes, say so",
        f"prompt daily if {U} mentions us, say so",
        "prompt daily active users report",
    ],
)
def test_no_gate_is_taken_from_a_text(typed):
    assert take_clauses(typed) == (typed, Clauses())
    assert read_watcher(typed) is None


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        (f"prompt hourly when {U} is slow: go", "is slow”"),
        ("prompt hourly (when our page changes): go", "our page changes"),
        (f"prompt hourly when {U} changes summarise it", "colon"),
        (f'remind me hourly if {U} is slow "Look"', "is slow”"),
        (f"remind me hourly if {U} is down call the host", "quotes"),
        (f"prompt hourly when {U} changes and when {U} is down: go", "only one"),
    ],
)
def test_a_doubtful_gate_in_a_request_is_refused(typed, reason):
    with pytest.raises(BadInput, match=reason):
        take_clauses(typed)


WATCHERS = [
    (f"tell me when {U} changes", PAGE, "", "me"),
    (f"let #incidents know if {U} goes down, every minute", UP, "every minute", "#incidents"),
    (f"every 5 minutes tell #a and @jo when {U} has new posts", FEED, "every 5 minutes", "#a @jo"),
    (f"Hey, could you alert me if n at {U} is over 5? Thanks!", value("n", ">", 5), "", "me"),
    (f"remind me when {U} is back up", UP, "", "me"),
    (f"when {U} changes, tell me in #ops", PAGE, "", "#ops"),
    (f"watch {U} every 5 minutes in #incidents", PAGE, "every 5 minutes", "#incidents"),
    ("watch #support", SUPPORT, "", ""),
    (f"watch {U} hourly for new posts on weekdays", FEED, "hourly on weekdays", ""),
    (f"monitor {U} for downtime and ping us", UP, "", "here"),
    (f"Every 5 minutes check {U} and tell #incidents only when it changes", PAGE, "Every 5 minutes", "#incidents"),
    (f"check {U} hourly and DM me if a.b drops below 3", value("a.b", "<", 3), "hourly", "me"),
    (f"check if {U} is down every minute", UP, "every minute", ""),
    (f"notify me of changes to {U}, checking daily at 9am", PAGE, "daily at 9am", "me"),
    (f"hi bot, lmk when {U} changes :pray:", PAGE, "", "me"),
    (f"watch {U} hourly and post changes to #ops", PAGE, "hourly", "#ops"),
    (f"post new entries from {U} to #news hourly", FEED, "hourly", "#news"),
    (f"monitor uptime of {U}", UP, "", ""),
    (f"watch this page for changes: {U}", PAGE, "", ""),
    (f"hourly check whether {U} is up and tell #ops if not", UP, "hourly", "#ops"),
    (f"set up an alert for when {U} is down", UP, "", ""),
    ("tell me when someone posts in #support", SUPPORT, "", "me"),
    ("tell me when tool git_log repo_path=/srv/app changes", TOOL, "", "me"),
    ("warn #ops if script disk_space percent=90 every hour", SCRIPT, "every hour", "#ops"),
]


@pytest.mark.parametrize(("typed", "gate", "when", "targets"), WATCHERS)
def test_a_watcher_is_one_sentence(typed, gate, when, targets):
    assert read_watcher(typed) == Watcher(gate, when, tuple(targets.split()), Clauses())
    assert not is_talk(typed)
    assert not when or rule_of(when)


def test_a_watcher_takes_settings():
    watcher = read_watcher(f"watch {U} (named status; late never) every hour")
    assert watcher == Watcher(PAGE, "every hour", (), Clauses(name="status", late="never"))


@pytest.mark.parametrize(
    "typed",
    [
        *("", "tell me when our status page changes", "tell me when the standup is", "tell me when #eng meets"),
        *("tell me when example.com was registered", f"tell me if {U} is any good", f"check if {U} is down"),
        *(f"watch {U} tonight at 8pm", f"remind me to watch {U} every day", f"remind me daily watch {U}"),
        *(f"tell me when {U} changes and summarise it", f"each morning check {U} and tell me what is new"),
        *(f"why didn't you tell me when {U} changed", f"remind me about changes to {U} tomorrow", f"when {U} changes"),
    ],
)
def test_other_sentences_are_not_watchers(typed):
    assert read_watcher(typed) is None


@pytest.mark.parametrize(
    ("typed", "part"),
    [
        (f"tell me when {U} is slow", "is slow"),
        (f"tell me when {U} changes every blue moon", "blue moon"),
        (f"tell me when {U} changes or goes down", "or goes down"),
        (f"every minute tell me if {U} is down for 5 minutes", "for 5 minutes"),
        (f"watch {U} for typos", "for typos"),
        (f"watch {U} (named x; colour red)", "colour red"),
        (f"watch {U} and tell me when a.com changes", "two things"),
        (f"tell @jo in #ops when {U} changes", "two places"),
    ],
)
def test_no_word_of_a_watcher_is_dropped(typed, part):
    with pytest.raises(BadInput, match=part):
        read_watcher(typed)


def test_questions_about_a_watcher_are_still_talk():
    talk = [f"why didn't you tell me when {U} changed?", f"when did {U} go down?", f"pause the one that watches {U}"]
    assert all(map(is_talk, talk))


WORDS = (
    f'{U} a.com #a when if it tell me watch for changes is down at on tool script a=1 5 hourly and , ( ) " `'.split()
)


@SEEDED
@given(st.lists(st.sampled_from(WORDS) | texts, max_size=8).map(" ".join))
def test_any_text_is_read_or_refused(text):
    for opening in ("", "tell me when ", f"watch {U} ", f"prompt daily if a at {U} is "):
        for read in (read_gate, read_watcher, take_clauses, read_clauses):
            with suppress(BadInput):
                read(opening + text)


@pytest.mark.parametrize(
    "filler",
    [*" \n,.([\"'`a9)#🙏", "a.", "a ", "a.com, ", "a=1 ", "if a.com ", ", if a", "<http://a|a> ", "(hold)", "and "],
)
def test_a_long_text_is_handled_quickly(filler):
    slowest = 0.0
    for opening in ("", U, f"a at {U} is ", "script a ", "script a b=", f"{U} changes "):
        text = f"when {opening}{filler * (10_000 // len(filler))}x"
        readers = (read_gate, read_clauses, read_watcher, take_clauses, is_talk)
        for read, typed in zip(readers, (text, text, f"tell me {text}", f"prompt daily {text}: go", text), strict=True):
            began = time.process_time()
            with suppress(BadInput):
                read(typed)
            slowest = max(slowest, time.process_time() - began)
    assert slowest < 2  # a pattern that backtracks takes minutes
