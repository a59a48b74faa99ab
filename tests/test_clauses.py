"""Settings in words."""

import time
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.timing.viewpoints import VIEW
from whenbot.config.errors import BadInput
from whenbot.config.secrecy import UNSENDABLE
from whenbot.platforms.posts import ABOVE_LIMIT
from whenbot.schedules.clauses import (
    Clauses,
    opens_with_clause,
    read_amount,
    read_clauses,
    read_heads_up,
    take_clauses,
    write_clauses,
    write_extras,
)
from whenbot.store.options import RESULT, Options, Replies, Step
from whenbot.timing import Request, read_request

SEEDED = settings(derandomize=True, database=None, deadline=None, max_examples=150)


def sets(**options):
    return Clauses(options)


def step(tool, **arguments):
    return Step(tool=tool, arguments=arguments)


MEANINGS = [
    (["", " ;\n"], Clauses()),
    (["agent analyst", "With agent Analyst", "agent: analyst", "set the agent to analyst."], sets(agent="analyst")),
    (["tools a, b and c", "TOOLS a b c", "only tools a,b, and c"], sets(tools=("a", "b", "c"))),
    (["tools none", "no tools"], sets(tools=())),
    (["allow git_commit, b"], sets(allow=("git_commit", "b"))),
    (
        ["hosts a.example, *.b.example", "hosts https://A.example:8443/x?y=1 and *.<http://b.example|b.example>"],
        sets(hosts=("a.example", "*.b.example")),
    ),
    (["budget $5", "at most $5 a month", "budget 5 dollars per month", "max $5/mo", "budget=5"], sets(budget=5.0)),
    (["timeout 10 minutes", "time out after 10m", "(timeout 600 seconds)"], sets(timeout=600)),
    (["wait 4 hours", "wait up to 4h for approval", "wait for approval 4 hours"], sets(wait=14_400)),
    (["hold", "hold for approval", "hold results for my approval", "hold on"], sets(hold=True)),
    (["hold off", "don’t hold", "no hold"], sets(hold=False)),
    (["replies passed", "pass replies to me", "replies are forwarded"], sets(replies=Replies.PASSED)),
    (["history only", "route history", "route to history only", "don't post results"], sets(posts=False)),
    (["actions 3", "at most 3 actions", "up to three actions per run", "set actions to 3"], sets(actions=3)),
    (["active hours 9am to 6pm", "active 9-6pm", "active between 09:00 and 18:00"], sets(hours=(540, 1080))),
    (["active 22:00-06:00", "active hours: from 10pm until 6am", "active 22:00 -06:00"], sets(hours=(1320, 360))),
    (["active noon to midnight", "active hours 12:00–24:00"], sets(hours=(720, 0))),
    (["active hours none", "no active hours"], sets(hours=None)),
    (["saved digest", "use saved prompt digest"], sets(saved="digest")),
    (["for each of <@U1|Li, Jo>, Me and @sam"], Clauses(each=("<@U1|Li, Jo>", "me", "@sam"))),
    (["for each <@&S1>", "for each member of <@&S1>"], Clauses(each=("<@&S1>",))),
    (["may message <@U1>, #eng and discord:@1"], Clauses(recipients=("<@U1>", "#eng", "discord:@1"))),
    (["name Weekly digest", "named “Weekly digest”", "rename to 'Weekly digest'"], Clauses(name="Weekly digest")),
    (["named x, late 2 hours, and test first"], Clauses(name="x", late="2 hours", test_first=True)),
    (["description Bugs by week", "set the description to “Bugs by week”"], Clauses(description="Bugs by week")),
    (
        ["heads-up 1 hour", "with a heads-up an hour before", "heads up 60 minutes ahead", "with an hour's heads-up"],
        Clauses(heads_up=3600),
    ),
    (
        ["above “<@&1|Jo’s> <https://a.example|news>”", 'with "<@&1|Jo’s> <https://a.example|news>" above it'],
        Clauses(above="<@&1|Jo’s> <https://a.example|news>"),
    ),
    (["replace previous", "replacing the previous post", "replace its last post"], Clauses(replaces=True)),
    (
        [
            "no heads-up; no above; no replace; no description",
            "heads-up off, above none, keep previous posts, description none",
        ],
        Clauses(description="", heads_up=0, above="", replaces=False),
    ),
    (["for each none; may message nobody\nname none"], Clauses(name="", each=(), recipients=())),
    (
        ["context memory Jo’s plans, tools; context ask Analyst: what is new?"],
        sets(
            context=(
                step("search_memory", query="Jo's plans, tools"),
                step("ask_agent", agent="analyst", question="what is new?"),
            )
        ),
    ),
    (
        ["route memory; route push phone", "route to memory\nroute push to Phone"],
        sets(routes=(step("save_to_memory", text=RESULT), step("push", to="phone", text=RESULT))),
    ),
    (
        [
            'route log url=https://a.example/?q=1 n=5 id="5" note="a; b): c" tags=["x", 1] text={{result}}',
            "route log url=<https://a.example/?q=1>, n = 5, id=‘5’ note=“a; b): c” tags=[“x”, 1] text=“{{ result }}”",
            'route log {"url": "https://a.example/?q=1", "n": 5, "id": "5",\n'
            "“note”:”a; b): c”, “tags”: [“x”, 1], “text”: “{{result}}”}",
        ],
        sets(
            routes=(
                step("log", url="https://a.example/?q=1", n=5, id="5", note="a; b): c", tags=["x", 1], text=RESULT),
            )
        ),
    ),
    (['context t a=NaN b= c="say “hi”" d=true'], sets(context=(step("t", a="NaN", b="", c="say “hi”", d=True),))),
]


@pytest.mark.parametrize(("wordings", "meaning"), MEANINGS)
def test_near_wordings_mean_the_same(wordings, meaning):
    assert [read_clauses(wording) for wording in wordings] == [meaning] * len(wordings)
    assert bool(meaning) == bool(wordings[0])


def test_every_option_has_a_way_back_to_its_default():
    clauses = read_clauses(
        "agent default; tools all; allow none; hosts none; context none; route none; post results; hold off; "
        "replies default; budget default; timeout default; wait default; saved none; "
        "gate none; actions default; active hours none"
    )
    assert {**clauses.options, "flow": None} == dict(Options())  # a flow is named by the schedule's text


@pytest.mark.parametrize(
    ("clause", "reason"),
    [
        ("budgte $5", "`budget $5`"),
        ("budget €5", "US dollars"),
        ("at most 5 euros a month", "US dollars"),
        ("at most $1 a day", "for a month"),
        ("budget -5", "not an amount"),
        ("timeout 7 hours", "1 second to 6 hours"),
        ("wait 30 seconds", "1 minute to 7 days"),
        ("actions 21", "1 to 20"),
        ("at most 0 actions", "1 to 20"),
        ("active 9 to 5", "9am to 5pm or 9pm to 5am"),
        ("active hours 9am", "two times"),
        ("active 9am to 9am", "different times"),
        ("active 9am to 25:00", "isn't a time"),
        ("active 9am to 5pm on weekdays", "“on weekdays”"),
        ("agent", "names no agent"),
        ("agent a b", "one agent"),
        ("allow all", "one by one"),
        ("hosts a*b.example", "not a host"),
        ("hold until Monday", "on or off"),
        ("replies maybe", "ignored, passed"),
        ("for each of Alice", "not a person"),
        ("for each of #eng", "not a person"),
        ("late sometimes", "not a late policy"),
        ("heads-up 30 seconds", "1 minute to 30 days"),
        ("heads-up 31 days", "1 minute to 30 days"),
        ("heads-up 1 hour after", "before"),
        ("above new digest", "quotes"),
        (r'above "a\nb"', "one line"),
        ("context memory", "what to search"),
        ("context t {a: 1}", "JSON object"),
        ("context t q=two words", "quotes"),
        ('context t q="open', "quotes"),
        (r'context t q="\ud800"', "cannot be stored"),
        ("route #eng", "target"),
        ("hold off", "earlier clause"),
        ("no tools fetch", "what it should be"),
    ],
)
def test_a_refusal_names_the_clause_and_shows_one_that_works(clause, reason):
    with pytest.raises(BadInput) as refusal:
        read_clauses(f"hold; {clause}")
    message = str(refusal.value)
    assert f"“{clause}”" in message and reason in message
    assert read_clauses(message.split("`")[-2])


def test_a_schedule_has_at_most_ten_routes():
    assert len(read_clauses("route memory;" * 10).options["routes"]) == 10
    with pytest.raises(BadInput, match="10"):
        read_clauses("route memory;" * 11)


def test_amounts_are_read_as_dollars():
    written = ["$5", "5", "5 dollars", "$1,000", "$0.50", "50 cents", "USD 5"]
    assert [read_amount(one) for one in written] == [5, 5, 5, 1000, 0.5, 0.5, 5]


@pytest.mark.parametrize("written", ["", "$5,50", "0,500", "nan", "1e3", "£5", "CA$5", "$2,000,000", "9" * 400])
def test_a_doubtful_amount_is_refused(written):
    with pytest.raises(BadInput):
        read_amount(written)


def test_an_edit_of_settings_is_told_from_a_new_time_place_or_text():
    clauses = ["for each of <@U1>", "for each none", "hold", "wait 4 hours", "late", "at most $5", "may message me"]
    others = [
        *("for tomorrow", "each Monday", "for each Monday", "for each of Monday and Friday", "to 10am", "at 9", ""),
        *("wait, make it 10am", "late afternoon", "May 5", '"hold"', "#hold", "holding", "no, 7pm", "text name tags"),
        *("at most 5 times", "up to 5pm", "change it to 10am", "for every weekday"),
    ]
    assert [text for text in clauses + others if opens_with_clause(text)] == clauses


@pytest.mark.parametrize(
    ("typed", "clauses"),
    [
        ("prompt Fridays at 3pm in #leads (agent a; budget $5; route push p): go", "agent a; budget $5; route push p"),
        ('prompt Fridays at 3pm in #leads (context t q="a): b" r={"c": ")"}): go', 'context t q="a): b" r={"c":")"}'),
        ("prompt (hold) Fridays at 3pm (New York time) in #leads (late never): go", "hold; late never"),
        ("prompt with agent a, Fridays at 3pm, test first, in #leads, named x: go", "agent a; test first; name x"),
        ("prompt Fridays at most $5 a month at 3pm in #leads named “A: b”: go", 'budget 5; name "A: b"'),
        ("prompt for each of <@U1>, @jo and me Fridays at 3pm in #leads: go", "for each of <@U1>, @jo, me"),
        ("prompt Fridays at 3pm for each member of <@&S1> in #leads: go", "for each <@&S1>"),
        ("prompt Fridays at 3pm in #leads for each <@&S1> and with agent a:go", "for each <@&S1>; agent a"),
        ("prompt Fridays at 3pm in #leads for each slack:S1: go", "for each slack:S1"),
        ("prompt Fridays at 3pm in #leads: go, at most $5 a month", "budget 5"),
        ('prompt Fridays at 3pm in #leads test first "go", at most $5 a month.', "test first; budget 5"),
        ('remind #leads Fridays at 3pm (named standup; late never) "go"', "name standup; late never"),
        ("remind #leads (late 2 hours) to go Fridays at 3pm", "late 2 hours"),
    ],
)
def test_settings_are_taken_from_a_request(typed, clauses):
    rest, taken = take_clauses(typed)
    assert taken == read_clauses(clauses)
    request, plain = read_request(rest, VIEW), read_request("prompt Fridays at 3pm: go", VIEW)
    assert isinstance(request, Request)
    assert (request.rule.describe(), request.target, request.text) == (plain.rule.describe(), "#leads", "go")


def test_a_last_sentence_gives_the_budget_unless_there_is_one():
    assert take_clauses("prompt daily: Find it. At most $5 a month.") == ("prompt daily: Find it.", sets(budget=5))
    text = "find flats, at most $900 a month"
    assert take_clauses(f"prompt daily (budget $5): {text}") == (f"prompt daily: {text}", sets(budget=5))


@pytest.mark.parametrize(
    "typed",
    [
        "remind me at 5 to call Jo (name of the bank?)",
        "remind me at 5pm (name tags) for the party",
        "remind me at 5pm (name of the bank?)",
        "remind me at 5pm - (name tags) to print",
        'remind me at 5pm "Dune" (name of the film)',
        "remind me at 5pm test first: then ship",
        "remind me at 5pm to spend less, at most $5 a month",
        "prompt daily at 9am (Berlin time): go (agent a) with agent b, test first",
        "prompt for each Monday at 9am: go",
        "prompt daily at 9am: (name three) things: a, b",
        "prompt daily at 9am summarise the file named x: be brief",
        "prompt daily at 9am test first impressions of the site",
        "prompt daily: find flats that cost at most $900 a month",
        'prompt daily: "find flats, at most $900 a month"',
    ],
)
def test_nothing_is_taken_from_a_text(typed):
    assert take_clauses(typed) == (typed, Clauses())


@pytest.mark.parametrize(
    ("typed", "reason"),
    [
        ("prompt daily (agent a; colour red): go", "“colour red”"),
        ("prompt daily (agent a: go", "not closed"),
        ("prompt daily with agent a summarise #bugs", "colon"),
        ("prompt daily named Weekly bug digest: go", "quotes"),
        ("prompt daily for each of Alice: go", "not a person"),
        ("prompt daily at most €5 a month: go", "US dollars"),
        ("prompt daily: go, at most $1 a week", "for a month"),
    ],
)
def test_a_doubtful_setting_in_a_request_is_refused(typed, reason):
    with pytest.raises(BadInput, match=reason):
        take_clauses(typed)


def test_settings_are_written_as_a_person_would():
    text = (
        'agent analyst; tools fetch, git; context memory open questions; context fetch url="https://a.example" n=2; '
        "route push phone; history only; budget $1,000.50 a month; timeout 10 minutes; for each of <@U1>, me"
    )
    assert "; ".join(write_clauses(Options(**read_clauses(text).options), (), ("<@U1>", "me"))) == text
    assert write_clauses(Options(), (), ()) == []


AWKWARD = [*"\"'“”‘’„;,:=(){}[]<>\\`\n .a5é", "{{result}}", RESULT, "<http://a.example|a.example>", "none", ", hold"]
texts = st.lists(st.sampled_from(AWKWARD), max_size=8).map("".join) | st.text(max_size=8)
names = st.sampled_from(
    "analyst git_log none all and default hold memory ask push to history tool tools prompt no late-x for-each".split()  # noqa: SIM905
)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
json_values = st.recursive(scalars, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=4)
steps = st.one_of(
    st.builds(Step, tool=names, arguments=st.dictionaries(names | texts, json_values, max_size=3)),
    st.builds(step, st.just("search_memory"), query=texts),
    st.builds(step, st.just("ask_agent"), agent=names, question=texts),
    st.builds(step, st.just("push"), to=names, text=st.just(RESULT) | texts),
    st.builds(step, st.just("save_to_memory"), text=st.just(RESULT) | texts),
)


def some(items):
    return st.lists(items, max_size=3).map(tuple)


all_options = st.builds(
    Options,
    actions=st.integers(1, 20),
    hours=st.none() | st.lists(st.integers(0, 1_439), min_size=2, max_size=2, unique=True).map(tuple),
    agent=names,
    tools=st.none() | some(names),
    allow=some(names),
    hosts=some(st.sampled_from(["a.example", "*.b.example", "*", "intranet", "192.0.2.1", "2001:db8::1", "none"])),
    context=some(steps),
    routes=some(steps),
    posts=st.booleans(),
    hold=st.booleans(),
    replies=st.none() | st.sampled_from(Replies),
    budget=st.none() | st.floats(0, 1_000_000),
    timeout=st.integers(1, 21_600),
    wait=st.integers(60, 604_800),
    saved=names | texts,
)
PEOPLE = ["<@U1>", "<@&S1>", "me", "slack:U1", "discord:@&1", "terminal:you"]


@SEEDED
@given(all_options, some(st.sampled_from([*PEOPLE, "#eng", "slack:C1/17.5"])), some(st.sampled_from(PEOPLE)))
def test_written_settings_read_back_the_same(options, recipients, each):
    clauses = read_clauses("; ".join(write_clauses(options, recipients, each)))
    assert Options().model_copy(update=clauses.options).dumps() == options.dumps()
    assert (clauses.recipients or (), clauses.each or ()) == (recipients, each)


words = texts.filter(lambda text: (text.strip() or not text) and not UNSENDABLE.search(text))
lines = words.filter(lambda text: text.splitlines() in ([], [text]) and len(text) <= ABOVE_LIMIT)


@SEEDED
@given(words, st.none() | st.integers(60, 30 * 86_400), lines, st.booleans())
def test_written_extras_read_back_the_same(description, heads_up, above, replaces):
    clauses = read_clauses("; ".join(write_extras(description, heads_up, above, replaces)))
    assert clauses == Clauses(
        description=description or None, heads_up=heads_up, above=above or None, replaces=replaces or None
    )


@pytest.mark.parametrize(("setting", "limit"), [("description", 500), ("above", ABOVE_LIMIT)])
def test_own_words_have_a_limit(setting, limit):
    assert getattr(read_clauses(f'{setting} "{"’" * limit}"'), setting) == "’" * limit
    with pytest.raises(BadInput, match=f"{limit} characters"):
        read_clauses(f'{setting} "{"x" * (limit + 1)}"')


def test_a_forms_heads_up_is_a_length_or_nothing():
    written = ["", "none", "10 min", "1h30m", "the day before", "Heads-up 2 weeks"]
    assert [read_heads_up(one) for one in written] == [0, 0, 600, 5400, 86_400, 1_209_600]
    with pytest.raises(BadInput, match="like 10 minutes"):
        read_heads_up("10")


@SEEDED
@given(st.sampled_from([wordings[0].partition(" ")[0] for wordings, _ in MEANINGS] + ["route t"]), texts)
def test_any_text_is_read_or_refused(keyword, text):
    with suppress(BadInput):
        Options(**read_clauses(f"{keyword} {text}").options).dumps()
    with suppress(BadInput):
        take_clauses(f"prompt daily ({keyword} {text}): go")


@pytest.mark.parametrize(
    "filler", [*" \n,([{\"“„'<a9", '\\"', " 'a", "<@", "<http://", "a=1 ", ", hold", "(hold)", "wait 5m;", "named x "]
)
def test_a_long_text_is_handled_quickly(filler):
    slowest = 0.0
    for opening in ("", "tools ", "budget ", "hosts ", "route t ", "route t a=", "for each of ", "wait "):
        text = opening + filler * (10_000 // len(filler)) + "x"
        requests = (f"prompt daily {text}: go", f"prompt daily ({text}): go")
        for read, typed in ((read_clauses, text), *((take_clauses, request) for request in requests)):
            began = time.process_time()
            with suppress(BadInput):
                read(typed)
            slowest = max(slowest, time.process_time() - began)
    assert slowest < 2  # a pattern that backtracks takes minutes
