"""A workspace's holidays, and a person's clock and order of dates."""

from dataclasses import replace

import pytest

from tests.timing.viewpoints import NOW, VIEW, rule_of, shown
from whenbot.timing import Question, UnreadableTime, read_phrase

ENGLAND, CLOCK24 = replace(VIEW, holidays="GB-ENG"), replace(VIEW, clock24=True)


@pytest.mark.parametrize(
    ("phrase", "slots"),
    [
        ("weekdays from March 25 except holidays", "Thu 25 Mar, 9am; Tue 30 Mar, 9am"),
        ("daily from March 25 but not on bank holidays or weekends", "Thu 25 Mar, 9am; Tue 30 Mar, 9am"),
        ("every working day from March 25", "Thu 25 Mar, 9am; Tue 30 Mar, 9am"),
        ("workdays from March 25 except Wednesdays", "Thu 25 Mar, 9am; Tue 30 Mar, 9am"),
        ("last working day of the month from May 1", "Fri 28 May, 9am; Wed 30 Jun, 9am"),
        ("in 12 business days at 9am", "Tue 30 Mar, 9am"),
        ("first business day of May", "Tue 4 May, 9am"),
        ("every weekday from March 25", "Thu 25 Mar, 9am; Fri 26 Mar, 9am"),
        ("last weekday of the month from May 1", "Mon 31 May, 9am; Wed 30 Jun, 9am"),
        ("every 2 weekdays from March 24", "Wed 24 Mar, 9am; Fri 26 Mar, 9am"),
        ("every working day from March 25 except US holidays", "Thu 25 Mar, 9am; Fri 26 Mar, 9am"),
    ],
)
def test_holidays_and_working_days_follow_the_workspace_unless_a_country_is_named(phrase: str, slots: str) -> None:
    rule = rule_of(phrase, ENGLAND)
    assert shown(rule, 2) == shown(rule_of(rule.phrase(NOW), ENGLAND), 2) == slots


@pytest.mark.parametrize(
    "holidays", ["Narnian holidays", "holidays in Narnia", "school holidays", "holidays in May", "holidays (Narnia)"]
)
def test_other_holidays_are_not_taken_for_the_workspaces(holidays: str) -> None:
    with pytest.raises(UnreadableTime):
        read_phrase(f"weekdays except {holidays}", ENGLAND)


def test_with_no_country_the_refusal_says_how_to_set_one() -> None:
    with pytest.raises(UnreadableTime, match=r"admin .* `holidays Germany`"):
        read_phrase("weekdays except public holidays", VIEW)


@pytest.mark.parametrize(
    ("phrase", "rule"),
    [
        ("daily at 5:30", "every day at 5:30am"),
        ("daily at 12", "every day at 12pm"),
        ("every evening at 8", "every day at 8pm"),
        ("every hour from 8 to 12", "every hour from 8am to 12pm"),
        ("every hour from 2 to 5pm", "every hour from 2pm to 5pm"),
        ("every hour from 9am to 5", "every hour from 9am to 5pm"),
    ],
)
def test_the_24_hour_clock_settles_an_open_hour(phrase: str, rule: str) -> None:
    assert rule_of(phrase, CLOCK24).describe() == rule


@pytest.mark.parametrize("phrase", ["every hour from 9 to 5", "daily at 9 and 5"])
def test_hours_that_run_backwards_on_the_24_hour_clock_are_asked_about(phrase: str) -> None:
    assert isinstance(read_phrase(phrase, CLOCK24), Question)


def test_the_order_of_dates_settles_only_what_could_be_either() -> None:
    days_first = replace(VIEW, date_order="dmy")
    assert [shown(rule_of(date, days_first)) for date in ("05/04", "04/13")] == ["Mon 5 Apr, 9am", "Tue 13 Apr, 9am"]
    assert shown(rule_of("05/04", replace(VIEW, date_order="mdy"))) == "Tue 4 May, 9am"
