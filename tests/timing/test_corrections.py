"""The texts here are model-written and model-labelled."""

from dataclasses import replace

import pytest

from tests.timing.test_changes import changed
from tests.timing.viewpoints import VIEW, rule_of
from whenbot.config.errors import BadInput
from whenbot.timing import Change, Question, is_correction, read_change

TOMORROW = rule_of("tomorrow at 7:15pm")
WEEKLY = rule_of("Thursdays at 4pm Berlin time until June 30 except Dec 24")


@pytest.mark.parametrize(
    ("typed", "change"),
    [
        ("actually make it 8:30am", "on Thu 11 Mar 2027 at 8:30am"),
        ("No, 9pm.", "on Thu 11 Mar 2027 at 9pm"),
        ("make that Friday", "on Fri 12 Mar 2027 at 7:15pm"),
        ("Oops! I meant the 20th", "on Sat 20 Mar 2027 at 7:15pm"),
        ("8:30am instead", "on Thu 11 Mar 2027 at 8:30am"),
        ("could you move it to Monday at noon please?", "on Mon 15 Mar 2027 at 12pm"),
        ("sorry - 9am, not 7:15pm", "on Thu 11 Mar 2027 at 9am"),
        ("Saturday instead of tomorrow", "on Sat 13 Mar 2027 at 7:15pm"),
        ("oh wait, let's do it at 6pm", "on Thu 11 Mar 2027 at 6pm"),
        ("on second thought make it every weekday", "every weekday at 7:15pm"),
        ("make it an hour later", "on Thu 11 Mar 2027 at 8:15pm"),
        ("move it 30 minutes earlier, thanks", "on Thu 11 Mar 2027 at 6:45pm"),
        ("actually in 20 minutes", "on Wed 10 Mar 2027 at 2:40pm"),
        ("no, today", "on Wed 10 Mar 2027 at 7:15pm"),
        ("make it Friday morning", "on Fri 12 Mar 2027 at 9am"),
        ("make it end of Friday", "on Fri 12 Mar 2027 at 5pm"),
        ("wait, in #eng", "#eng"),
        ("send it to <@U2> instead", "<@U2>"),
        ("no, #news on Discord", "discord:#news"),
        ("make it say “Renew it, no really”", "Renew it, no really"),
    ],
)
def test_a_correction_is_known_and_read(typed: str, change: str) -> None:
    read = read_change(typed, VIEW, TOMORROW)
    assert isinstance(read, Change)
    assert (is_correction(typed), read.rule.describe() if read.rule else read.target or read.text) == (True, change)


@pytest.mark.parametrize("typed", ["sorry, move it to 10", "actually 8:30", "no, 9"])
def test_a_correction_to_an_open_hour_is_asked_about(typed: str) -> None:
    assert is_correction(typed) and isinstance(read_change(typed, VIEW, TOMORROW), Question)


@pytest.mark.parametrize(
    "typed",
    [
        *("actually, remind me at 5 to call", "no thanks", "actually I disagree", "sorry, what?", "", "no", "9pm"),
        *(
            "no one",
            "wait a second",
            "wait, one minute",
            "sorry <@U2>",
            "sorry, not today",
            "make it so",
            "ok tomorrow",
        ),
        *("wait, Friday?", 'actually tomorrow at 9am "call Sam"', "no, Friday is bad for me", "thanks, 9am is fine"),
        *("move my standup to 10am", "wait 4 hours", "use the analyst instead", "no worries", "do it now", "no not me"),
    ],
)
def test_requests_and_talk_are_no_corrections(typed: str) -> None:
    assert not is_correction(typed)


def test_a_new_day_keeps_the_time_in_the_schedules_own_zone() -> None:
    assert changed("the 12th", rule_of("March 20 at 6am Tokyo time")) == rule_of("March 12 at 6am Tokyo time")


def test_new_repeating_days_keep_the_time_zone_end_and_closures() -> None:
    assert changed("Mondays", WEEKLY) == rule_of("Mondays at 4pm Berlin time until June 30 except Dec 24")
    assert changed("weekends", rule_of("daily at 9am and 5pm")) == rule_of("weekends at 9am and 5pm")


@pytest.mark.parametrize(
    ("typed", "current", "labels"),
    [
        ("make it Friday", "Thursdays at 4pm", ["Every Friday at 4pm", "Only once, on Fri 12 Mar, 4pm"]),
        ("Friday at 5pm", "0 9 * * 4", ["Every Friday at 5pm", "Only once, on Fri 12 Mar, 5pm"]),
        (
            "to the 12th",
            "monthly on the 3rd at 8am",
            ["Every month on the 12th at 8am", "Only once, on Fri 12 Mar, 8am"],
        ),
        (
            "Friday",
            "every other Monday at 4pm",
            ["Every other Friday at 4pm, starting Fri 12 Mar 2027", "Only once, on Fri 12 Mar, 4pm"],
        ),
    ],
)
def test_one_day_for_a_repeat_is_asked_about(typed: str, current: str, labels: list[str]) -> None:
    question = read_change(typed, VIEW, rule_of(current))
    assert isinstance(question, Question)
    assert [choice.label for choice in question.choices] == labels
    rules = [changed(typed, rule_of(current), replace(VIEW, answers=(each.answer,))) for each in question.choices]
    assert [rule.repeats for rule in rules] == [True, False]


@pytest.mark.parametrize(
    ("typed", "current", "reason"),
    [
        ("make it tomorrow", "Thursdays at 4pm", "only once"),
        ("April 2", "daily at 9am and 5pm", "only once"),
        ("Friday", "every 2 hours", "no one time"),
        ("an hour later", "Thursdays at 4pm", "new time"),
        ("push it 2 hours", "tomorrow at 9am", "2 hours later"),
        ("today", "tomorrow at 9am", "passed"),
    ],
)
def test_a_change_that_would_need_a_guess_is_refused(typed: str, current: str, reason: str) -> None:
    with pytest.raises(BadInput, match=reason):
        read_change(typed, VIEW, rule_of(current))
