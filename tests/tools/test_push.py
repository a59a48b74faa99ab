import io
import json
import logging
import socket

import pytest
import requests
from aiohttp.web import Response
from pydantic import SecretStr

from tests.tools.website import Site
from whenbot.config.errors import BadInput
from whenbot.tools.push import check_push, push_tool
from whenbot.tools.tool import Effect, ToolError

DISCORD = f"discord://{'1' * 18}/{'t' * 64}"
SLACK = "slack://T1JJ3T3L2/A1BRTD4JD/TIiajkdnlazkcOXrIdevi7FQ"
PINGS = "@everyone x@here <!channel> <@123> <@&456> @ann <at>Bob</at> <users/all> [safe](https://example.com/@here)"


@pytest.fixture
async def site():
    async with Site() as site:
        yield site


@pytest.fixture(autouse=True)
def no_wait_between_tries(monkeypatch):
    monkeypatch.setattr("whenbot.tools.push.WAIT", 0)


@pytest.fixture
def posted(monkeypatch):
    """What Apprise would have sent to a service whose host is fixed. Nothing is sent."""
    bodies = []

    def send(_, request, **options):
        bodies.append(json.loads(request.body))
        response = requests.Response()
        response.status_code, response.raw, response.request = 200, io.BytesIO(b"ok"), request
        return response

    monkeypatch.setattr(requests.Session, "send", send)
    return bodies


async def push(url, text="Hello", **more):
    return await push_tool({"phone": SecretStr(url)}).call({"to": "phone", "text": text, **more})


def test_a_push_acts_and_names_its_targets_but_not_their_urls():
    tool = push_tool({"phone": SecretStr("json://host/hunter2")})
    assert tool.effect is Effect.ACTS
    assert tool.description.endswith("The targets: phone.")


async def test_a_push_arrives_at_the_url_with_its_variables_filled_in(site, monkeypatch):
    monkeypatch.setenv("HOOK", "hunter2")
    site.serve("/hunter2")
    text = "Ask ann@example.com if 1 < 2 * x_y"
    assert await push(f"json://127.0.0.1:{site.port}/${{HOOK}}", text, title="Café") == "Sent to phone."
    [sent] = map(json.loads, site.bodies)
    assert (sent["title"], sent["message"]) == ("Café", text)


async def test_a_push_is_tried_again_until_it_is_taken(site):
    async def second_time(_):
        return Response(status=200 if len(site.requests) == 2 else 503)

    site.handle("/", second_time)
    await push(f"json://127.0.0.1:{site.port}/")
    assert len(site.requests) == 2


async def test_a_failure_gives_its_cause_and_the_url_is_in_no_error_or_log(site, caplog):
    caplog.set_level(logging.DEBUG)
    log = logging.StreamHandler(io.StringIO())
    logging.getLogger().addHandler(log)
    site.serve("/hunter2", status=403)
    try:
        with socket.socket() as deaf:
            deaf.bind(("127.0.0.1", 0))
            for url, cause in {
                f"json://127.0.0.1:{site.port}/hunter2": "after 3 tries. The service answered 403. Check its URL",
                f"json://127.0.0.1:{deaf.getsockname()[1]}/hunter2": "could not be reached",
                "nonsense://hunter2": "not one URL that Apprise can use",
            }.items():
                with pytest.raises(ToolError, match=cause) as failure:
                    await push(url)
                assert "hunter2" not in str(failure.value)
    finally:
        logging.getLogger().removeHandler(log)
    assert len(site.requests) == 3
    assert "hunter2" not in log.stream.getvalue()


@pytest.mark.parametrize("url", [DISCORD, f"{DISCORD}?format=markdown", SLACK, f"{SLACK}?blocks=yes"])
async def test_neither_text_nor_title_can_ping(posted, url):
    await push(url, PINGS, title=PINGS)
    sent = json.dumps(posted, ensure_ascii=False).replace("\\", "")
    assert "everyone" in sent
    live = ("@everyone", "@here", "<!channel", "<@", "@123", "@&", "@ann", "<at>", "<users", "](")
    assert [one for one in live if one in sent] == []


async def test_discord_shows_markdown_as_it_was_written_and_keeps_links_whole(posted):
    await push(DISCORD, "# a *b* ||c|| https://example.com/a_b")
    await push(f"{DISCORD}?format=markdown", "*b*")
    assert posted[0]["content"] == r"\# a \*b\* \|\|c\|\| https://example.com/a_b"
    assert posted[1]["embeds"][0]["description"] == r"\*b\*"


async def test_slack_is_told_that_the_text_is_not_markup(posted):
    await push(SLACK, "*b* & c")
    assert (posted[0]["mrkdwn"], posted[0]["attachments"][0]["text"]) == (False, "*b* &amp; c")


async def test_a_service_that_takes_html_gets_the_text_escaped(site):
    site.serve("/")
    await push(f"json://127.0.0.1:{site.port}/?format=html", "<b>bold</b>")
    assert "<" not in json.loads(site.bodies[0])["message"]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pager", "no push target called “pager”. whenbot.toml has unset, broken, two"),
        ("unset", "uses WHENBOT_UNSET, which is not set"),
        ("broken", "not one URL that Apprise can use"),
        ("two", "not one URL that Apprise can use"),
    ],
)
async def test_a_bad_target_is_caught_by_the_check_and_by_the_tool(posted, name, cause):
    urls = {"unset": "json://${WHENBOT_UNSET}", "broken": "discord://", "two": f"{DISCORD}, {SLACK}"}
    targets = {key: SecretStr(url) for key, url in urls.items()}
    with pytest.raises(BadInput, match=cause):
        await check_push(targets, name)
    with pytest.raises(ToolError, match=cause):
        await push_tool(targets).call({"to": name, "text": "Hello"})
    assert not posted


async def test_checking_a_good_target_sends_nothing(site):
    await check_push({"phone": SecretStr(f"json://127.0.0.1:{site.port}/")}, "phone")
    assert not site.requests
