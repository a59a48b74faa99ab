from pathlib import Path

import pytest

from tests.flows.making import feed, run
from whenbot.schedules.flows import bind, named_texts, read_flow
from whenbot.schedules.hosts import hosts_in
from whenbot.store.options import FlowCall

PLACES = {"results": [{"name": "São Paulo", "latitude": -23.5475, "longitude": -46.63611}]}
PAGE = {"name": "Acme", "url": "https://status.example.com"}


def example(name):
    return read_flow((Path(__file__).parents[2] / "examples/flows" / f"{name}.yaml").read_text("utf-8")).flow


def forecast(chance):
    daily = {"precipitation_sum": [4.2], "temperature_2m_min": [18.4], "temperature_2m_max": [26.8]}
    return {"daily": {"time": ["2027-03-11"], "precipitation_probability_max": [chance], **daily}}


def incident(name, impact):
    return {
        "name": name,
        "impact": impact,
        "status": "monitoring",
        "created_at": "2027-03-11T07:12:00.418Z",
        "shortlink": "https://example.com/i",
        "incident_updates": [{"body": "A fix is out.\nWe are watching."}, {"body": "Looking."}],
    }


@pytest.mark.parametrize(
    ("name", "given", "hosts"),
    [
        ("releases", {"repo": "a/b"}, ("github.com",)),
        ("rain", {"city": "Oslo"}, ("geocoding-api.open-meteo.com", "api.open-meteo.com")),
        ("incidents", {}, ("www.githubstatus.com",)),
    ],
)
def test_each_example_names_the_hosts_that_it_fetches(name, given, hosts):
    flow = example(name)
    assert hosts_in("\n".join(named_texts(FlowCall(flow=flow, version=1, values=bind(flow, given))))) == hosts


def test_releases_lists_only_those_of_the_last_days():
    old = feed("v1", published="2027-03-01T00:00:00Z")
    both = {"title": "Releases", "items": feed("v3", "v2")["items"] + old["items"]}
    assert run(example("releases"), [both], repo="a/b")[1].splitlines() == [
        "- a/b: [v3](https://example.com/tag/v3), Wed 10 Mar",
        "- a/b: [v2](https://example.com/tag/v2), Wed 10 Mar",
    ]
    assert run(example("releases"), [old], repo="a/b")[1] == ""


def test_rain_looks_up_the_city_and_warns():
    calls, posted = run(example("rain"), [PLACES, forecast(80)], city="São Paulo")
    assert calls[0][1]["url"].endswith("?name=S%C3%A3o%20Paulo&count=1")
    assert "/forecast?latitude=-23.5475&longitude=-46.63611&daily=" in calls[1][1]["url"]
    assert posted.splitlines() == [
        "☔ **Take an umbrella in São Paulo today.**",
        "The chance of rain or snow is 80%, with 4.2 mm expected.",
        "It will be 18 to 27 °C.",
    ]


def test_rain_is_quiet_on_a_dry_day_but_not_about_an_unknown_city():
    assert run(example("rain"), [PLACES, forecast(10)], city="São Paulo")[1] == ""
    assert run(example("rain"), [{"generationtime_ms": 1}], city="Xyz")[1] == "Open-Meteo knows no place called Xyz."


def test_incidents_tells_of_those_that_matter_and_is_otherwise_quiet():
    open = {"page": PAGE, "incidents": [incident("Slow [EU] builds", "major"), incident("A notice", "none")]}
    assert run(example("incidents"), [open])[1].splitlines() == [
        r"**Acme: [Slow \[EU\] builds](https://example.com/i)**",
        "Major, monitoring, since Thu 08:12",
        "> A fix is out. We are watching.",
    ]
    assert run(example("incidents"), [open], impacts="critical")[1] == ""
