from datetime import datetime, timedelta

import pytest

from tests.timing.viewpoints import NEW_YORK, NOW, VIEW
from whenbot.timing import Question, UnreadableTime, Viewpoint, ZoneNeeded, format_instant, read_until


@pytest.mark.parametrize(
    ("typed", "end"),
    [
        ("until the 6th", "Tue 6 Apr, 00:00"),
        ("till Wednesday", "Wed 17 Mar, 00:00"),
        ("until Jan 6 at 2pm", "Thu 6 Jan 2028, 14:00"),
        ("until April", "Thu 1 Apr, 00:00"),
        ("until 9am Berlin time", "Thu 11 Mar, 03:00"),
        ("until the end of the month", "Thu 1 Apr, 00:00"),
        ("through Friday", "Sat 13 Mar, 00:00"),
        ("for the rest of the week", "Mon 15 Mar, 00:00"),
        ("for 2 weeks", "Wed 24 Mar, 14:20"),
        ("for an hour", "Wed 10 Mar, 15:20"),
    ],
)
def test_a_pause_ends_then(typed: str, end: str) -> None:
    instant = read_until(typed, VIEW)
    assert isinstance(instant, datetime)
    assert format_instant(instant, NEW_YORK, NOW, clock24=True) == end


@pytest.mark.parametrize(
    "typed",
    ["until", "Monday", "until today", "until 2020-01-01", "for a while", "until Mondays", "for 2 weeks until Friday"],
)
def test_an_end_that_is_unclear_or_past_is_refused(typed: str) -> None:
    with pytest.raises(UnreadableTime, match="until Monday"):
        read_until(typed, VIEW)


def test_an_open_hour_is_asked_about() -> None:
    assert isinstance(read_until("until 5", VIEW), Question)


def test_only_elapsed_time_needs_no_zone() -> None:
    assert read_until("for 90 minutes", Viewpoint(NOW, None)) == NOW + timedelta(minutes=90)
    with pytest.raises(ZoneNeeded):
        read_until("until Monday", Viewpoint(NOW, None))
