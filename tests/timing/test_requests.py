import time
from dataclasses import replace

import pytest

from tests.timing.viewpoints import NOW, VIEW, shown
from whenbot.config.errors import BadInput
from whenbot.timing import Question, Request, Viewpoint, read_request


def request_of(text: str, viewpoint: Viewpoint = VIEW) -> Request:
    request = read_request(text, viewpoint)
    assert isinstance(request, Request), request
    return request


@pytest.mark.parametrize(
    ("typed", "kind", "target", "text"),
    [
        ('#eng tomorrow 9am "Hi"', "message", "#eng", "Hi"),
        ("send “Hi” to #eng at 5pm", "message", "#eng", "Hi"),
        ("post in #eng at 5pm: back at 6pm", "message", "#eng", "back at 6pm"),
        ("schedule a message for tomorrow saying hi all", "message", None, "hi all"),
        ("Every weekday post 'Standup in 5' in #eng, except Dec 24", "message", "#eng", "Standup in 5"),
        ("prompt Fridays at 3pm in #leads: summarise #bugs", "prompt", "#leads", "summarise #bugs"),
        ("prompt in #leads daily at 17:00: 3 ideas by 6pm", "prompt", "#leads", "3 ideas by 6pm"),
        ('prompt daily 9:30am to me "check #a"', "prompt", "me", "check #a"),
        ("prompt daily at 9am #bugs summary", "prompt", None, "#bugs summary"),
        ("routine every hour: watch the queue", "routine", None, "watch the queue"),
        ("every Friday at 3pm summarise #bugs", None, None, "summarise #bugs"),
        ("summarise #bugs every Friday at 3pm", None, None, "summarise #bugs"),
        ("each morning tell me what is new", None, "me", "tell me what is new"),
        ("tell me every morning what is new", None, "me", "tell me what is new"),
    ],
)
def test_the_wording_decides_the_kind(typed: str, kind: str | None, target: str | None, text: str) -> None:
    request = request_of(typed)
    assert (request.kind, request.target, request.text) == (kind, target, text)


@pytest.mark.parametrize(
    "target",
    [
        *("#Eng-2", "@sam.k", "@mon", "<#C01>", "<#C01|eng team>", "<@U01>", "<@U01|sam>", "slack:C0123"),
        *("discord:@4567", "slack:C0123/1712345.678", "terminal:#general", "https://a.example/archives/C1/p12?x=1"),
    ],
)
def test_a_target_is_kept_as_typed(target: str) -> None:
    assert request_of(f"remind {target} in 5m to go").target == target
    assert request_of(f"prompt in 5m in {target}: go").target == target


def test_this_thread_means_here() -> None:
    assert request_of("remind this thread in 5m to go").target == "here"


@pytest.mark.parametrize(
    "text",
    [
        "a\u00a0b  c",
        "one\n\n  two",
        "```\nx < 1 && y\n```",
        "🎉 <https://a.example|at 5pm>",
        '"Dune" or "Emma"',
        ":tada: yay",
    ],
)
@pytest.mark.parametrize("form", ["remind me in 5m to {}", "remind me in 5m: {}", "remind me “{}” in 5m"])
def test_the_text_is_kept_character_for_character(form: str, text: str) -> None:
    assert request_of(form.format(text)).text == text


@pytest.mark.parametrize(
    "text",
    ["book room 5", "call June", "run for 30 minutes", "log in", "turn it on", "say good morning", "plan the weekend"],
)
@pytest.mark.parametrize("time", ["tomorrow", "every day", "at 5pm"])
def test_a_time_at_the_end_takes_no_word_of_the_text(text: str, time: str) -> None:
    assert request_of(f"remind me to {text} {time}").text == text


@pytest.mark.parametrize(
    ("typed", "time", "text"),
    [
        ("call home at 5pm about the budget", "Wed 10 Mar, 5pm", "call home about the budget"),
        ("call home tomorrow, and bring the 3pm notes", "Thu 11 Mar, 9am", "call home and bring the 3pm notes"),
        ("say we close on Mondays every Friday at 5pm", "Fri 12 Mar, 5pm", "say we close on Mondays"),
        ("pay by Friday tomorrow at 9am", "Thu 11 Mar, 9am", "pay by Friday"),
        ("do the second one at 5pm", "Wed 10 Mar, 5pm", "do the second one"),
        ("plan Christmas at 5pm", "Wed 10 Mar, 5pm", "plan Christmas"),
        ("say the sale ends tomorrow at 5pm", "Thu 11 Mar, 5pm", "say the sale ends"),
        ("post today's plan at 5pm", "Wed 10 Mar, 5pm", "post today's plan"),
        ("ring Jo the Tuesday after next at 4pm", "Tue 23 Mar, 4pm", "ring Jo"),
        ("say we reply within 2 days every Monday", "Mon 15 Mar, 9am", "say we reply within 2 days"),
        ("block all days tomorrow", "Thu 11 Mar, 9am", "block all days"),
        ("take pills after dinner every day at 8pm", "Wed 10 Mar, 8pm", "take pills after dinner"),
        ("work late tonight", "Wed 10 Mar, 8pm", "work late"),
    ],
)
def test_the_time_is_told_from_the_words_around_it(typed: str, time: str, text: str) -> None:
    request = request_of(f"remind me to {typed}")
    assert (shown(request.rule), request.text) == (time, text)


def test_a_length_that_may_belong_to_the_text_gets_a_question() -> None:
    assert isinstance(read_request("remind me to move the demo 2 weeks later on friday", VIEW), Question)


def test_two_plausible_splits_get_a_question() -> None:
    typed = "remind me tomorrow to call home at 5pm"
    question = read_request(typed, VIEW)
    assert isinstance(question, Question)
    readings = [request_of(typed, replace(VIEW, answers=(choice.answer,))) for choice in question.choices]
    assert [(shown(each.rule), each.text) for each in readings] == [
        ("Thu 11 Mar, 9am", "call home at 5pm"),
        ("Thu 11 Mar, 5pm", "call home"),
    ]


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("remind #a tomorrow in #b to go", "#a and #b"),
        ("remind Bob tomorrow to go", "“Bob”"),
        ("remind me tomorrow", "not what"),
        ('remind me tomorrow " "', "not what"),
        ("remind me that the call at 5pm is off", "“at 5pm”"),
        ("remind me to call home tomorrow at lunch", "“tomorrow”"),
        ("remind me to submit it before Friday", "“before Friday”"),
        ("remind me to call after 5pm tomorrow", "“after 5pm tomorrow”"),
        ("remind me to call home around lunchtime tomorrow", "“tomorrow”"),
        ("remind me to water it every few days at 9am", "“at 9am”"),
        ("remind me to run at 7am on odd days", "“at 7am”"),
        ("remind me to call mid April at 5pm", "“at 5pm”"),
        ("remind me to book a table for tomorrow", "can't find a time"),
        ("remind me to call home", "remind me tomorrow at 9am"),
        ("remind me tomorrow after lunch to go", "“after lunch”"),
        ("remind me tomorrow lunchtime to go", "“lunchtime”"),
        ("remind me at 5pm Narnia time to go", "“Narnia”"),
        ("remind me at 5pm Paris trip", "“Paris”"),
        ("remind me to pay on 30 February at 9am", "“30 February”"),
        ('remind me tomorrow "go" at 5pm or whenever', "“or whenever”"),
        ('at 8pm tell #events "doors open", with a heads-up', "“with a heads-up”"),
    ],
)
def test_a_bad_request_is_refused_by_name_before_any_zone_is_asked_for(typed: str, named: str) -> None:
    with pytest.raises(BadInput) as refusal:
        read_request(typed, Viewpoint(NOW, None))
    assert named in str(refusal.value)


@pytest.mark.parametrize("filler", ["word ", "at 5pm x ", '" ', "1 ", "every ", "a", "9", "#a ", "mon, ", "except "])
def test_a_long_text_is_read_quickly(filler: str) -> None:
    text = f"x {filler * (10_000 // len(filler))} x"
    began = time.process_time()
    assert request_of(f"remind me to {text} in 5 minutes").text == text
    assert time.process_time() - began < 0.5


def test_tomorrow_in_the_small_hours_also_offers_today() -> None:
    typed, view = "remind me tomorrow at 9am to go", replace(VIEW, now=NOW.replace(hour=1))
    request = request_of(typed, view)
    assert (shown(request.rule), [choice.label for choice in request.instead]) == ("Thu 11 Mar, 9am", ["I meant today"])
    today = request_of(typed, replace(view, answers=(request.instead[0].answer,)))
    assert (shown(today.rule, now=view.now), today.instead) == ("Wed 10 Mar, 9am", ())


@pytest.mark.parametrize(("when", "hour"), [("tomorrow at 9am", 4), ("tomorrow at 2am", 3), ("Thursday at 9am", 1)])
def test_today_is_offered_only_for_a_tomorrow_that_could_still_mean_it(when: str, hour: int) -> None:
    assert request_of(f"remind me {when} to go", replace(VIEW, now=NOW.replace(hour=hour))).instead == ()
