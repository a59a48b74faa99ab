"""Flows as people keep, run and make them."""

import json
from pathlib import Path

import pytest

from tests.bot import Bot, id_in, on
from tests.processes import finished
from tests.stages.model import Call
from whenbot.schedules.actors import OPERATOR
from whenbot.schedules.saved_flows import SavedFlows

slack = on("slack")
PRICE = """\
name: price
parameters:
  item: {type: string}
  most: {type: integer, default: 100}
steps:
  - id: shop
    tool: fetch
    with:
      url: "SHOP/price?item={{ item }}"
  - id: ticket
    tool: tickets_open
    if: steps.shop.price > most
    with: {text: "{{ item }} costs {{ steps.shop.price }}"}
output: "On {{ slot | date: '%F' }} {{ item }} costs {{ steps.shop.price }}."
"""


@pytest.fixture
async def save(stage, bot, services):
    await bot.configure(services.web, services.mcp)
    services.pages["/price"] = json.dumps({"price": 80})

    async def save(source=PRICE, person="owner"):
        return await stage.dm(person, f"flows save ```\n{source.replace('SHOP', services.url)}```")

    return save


async def test_a_flow_is_saved_shown_and_scheduled_with_no_model(stage, services):
    async with Bot(stage) as bot:
        await bot.configure(services.web, services.mcp)
        services.pages["/price"] = json.dumps({"price": 80})
        pasted = f"flows save ```\n{PRICE.replace('SHOP', services.url)}```"
        assert "Only an owner" in (await stage.dm("admin", pasted)).text
        assert "version 1" in (await stage.dm("owner", pasted)).text
        assert "id: shop" in (await stage.command("owner", "flows price")).text
        assert "Only an owner" in (await stage.command("admin", "flow every hour: price item=tea")).text
        await stage.command("owner", 'flow every hour in #eng: price item="tea&admin=1 {{ most }}"')
        await bot.advance(hours=1)
        assert stage.posts("eng")[0].body.replace("\\", "") == "On 2026-02-11 tea&admin=1 {{ most }} costs 80."
        assert "&admin=1" not in services.fetched[0]
        assert (services.tickets, await bot.outcomes()) == ([], ["succeeded"])


@slack
@pytest.mark.parametrize(
    ("old", "new", "refusal"),
    [
        ("tool: fetch", "tool: fetsh", "Line 6: fetsh can't be a step here. The nearest tools are: fetch"),
        ("tool: fetch", "tool: schedule_job", "Line 6"),
        ("tool: fetch", "tool: ask_agent", "Line 6"),
        ("tool: fetch", "tool: delegate_tasks", "Line 6"),
        ("{text:", "{txt:", "Line 10: The arguments of tickets_open are not right"),
        ("steps.shop.price > most", "steps.later.price > most", "Line 12"),
    ],
)
async def test_a_mistake_is_refused_on_saving_with_its_line(stage, save, old, new, refusal):
    assert refusal in (await save(PRICE.replace(old, new))).text
    assert "price" not in (await stage.command("owner", "flows")).text


async def test_pasted_text_is_kept_as_it_was_typed(stage, bot, save):
    source = "name: news\nsteps: [{id: a, tool: search_memory}]\noutput: 'Today’s “news”'"
    await save(source)
    assert (await SavedFlows(bot.database, bot.operations).get(OPERATOR, "news")).source.strip() == source


@slack
async def test_wrong_parameters_are_refused_when_scheduling(stage, bot, save):
    await save()
    for call, refusal in (("price", "item"), ("price item=a most=lots", "most"), ("prize item=a", "There are price")):
        assert refusal in (await stage.command("owner", f"flow every hour: {call}")).text.split("\n")[0]
    assert await bot.stored() == []


async def test_a_step_that_acts_waits_for_approval_and_earlier_steps_are_not_repeated(stage, bot, services, save):
    await save()
    await stage.command("owner", "flows run price item=tea most=50")
    await bot.advance()
    await bot.restart()
    await stage.click("owner", await stage.post("@owner", "tea costs 80"), "Approve")
    await bot.advance()
    assert (services.tickets, len(services.fetched), len(stage.posts("@owner", "On 2026"))) == (["tea costs 80"], 1, 1)


@slack
async def test_a_flow_fetches_only_hosts_that_it_or_its_owner_named(stage, bot, services, save):
    services.pages["/price"] = json.dumps({"next": f"http://localhost:{services.port}/elsewhere"})
    steps = (
        '- {id: a, tool: fetch, with: {url: "SHOP/price"}}\n- {id: b, tool: fetch, with: {url: "{{ steps.a.next }}"}}'
    )
    await save(f"name: hop\nsteps:\n{steps}\noutput: done\n")
    await stage.command("owner", "flow every hour: hop")
    await bot.advance(hours=1)
    assert (services.fetched, await bot.outcomes(), (await bot.only()).status) == (["/price"], ["failed"], "active")
    assert "Its step b failed" in (await stage.post("@owner")).text


@slack
async def test_schedules_follow_a_new_version_unless_they_name_one(stage, bot, save):
    await save()
    following = id_in(await stage.command("owner", "flow every hour in #eng: price item=tea"))
    await stage.command("owner", "flow every hour in #support: price@1 item=tea")
    assert "version 1" in (await save()).text
    saved = await save(PRICE.replace("On {{", "As of {{"))
    assert ("version 2" in saved.text, following in saved.text) == (True, True)
    await bot.advance(hours=1)
    assert (stage.posts("eng")[0].body[:5], stage.posts("support")[0].body[:3]) == ("As of", "On ")
    assert "Cancel them first" in (await stage.command("owner", "flows forget price")).text


async def test_a_result_becomes_a_flow_that_repeats_its_calls_with_no_model(stage, bot, model, services, save):
    services.pages |= {"/index": json.dumps({"latest": f"{services.url}/release-7731"}), "/release-7731": "<p>Old</p>"}
    await stage.command("owner", f"prompt in 1 hour (named news): what is the latest at {services.url}/index?")
    model.script += [Call("fetch", {"url": f"{services.url}/{path}"}) for path in ("typo", "index", "release-7731")]
    await bot.advance(hours=1)
    post = await stage.post("eng")
    assert "Only an owner" in (await stage.click("admin", post, "Save as flow")).text
    offer = await stage.click("owner", post, "Save as flow")
    assert (offer.private, "cannot be replayed" in offer.text, "tool: fetch" in offer.text) == (True, True, True)
    assert "news" not in (await stage.command("owner", "flows")).text
    await stage.click("owner", offer, "Save flow")
    paid = len(model.requests)
    services.fetched.clear()
    services.pages |= {"/index": json.dumps({"latest": f"{services.url}/release-8842"}), "/release-8842": "<p>New</p>"}
    await stage.command("owner", "flow in 1 hour in #support: news")
    await bot.advance(hours=1)
    assert (services.fetched, len(model.requests)) == (["/index", "/release-8842"], paid)
    assert "New" in stage.posts("support")[0].body


@slack
async def test_a_conversation_is_distilled_and_its_flow_scheduled_each_only_with_a_click(
    stage, bot, model, services, save
):
    model.script.append(Call("fetch", {"url": f"{services.url}/price"}))
    await bot.hear(stage.dm("owner", f"what does {services.url}/price say?", answered=False))
    model.script.append(Call("distill_flow", {"name": "The Price"}))
    await bot.hear(stage.dm("owner", "keep that for next time", answered=False))
    await stage.click("owner", await stage.post("@owner", "tool: fetch"), "Save flow")
    model.script.append(Call("schedule_job", {"kind": "flow", "when": "every hour", "flow": "the-price"}))
    await bot.hear(stage.dm("owner", "how about doing it regularly?", answered=False))
    assert await bot.stored() == []
    await stage.click("owner", await stage.post("@owner", "Schedule this flow"), "Confirm")
    await bot.advance(hours=1)
    assert "80" in stage.posts("@owner")[-1].body


@pytest.mark.thorough
async def test_the_command_line_imports_exports_and_runs_a_flow(services, tmp_path):
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "whenbot.toml").write_text(services.web)
    source = "name: page\nparameters:\n  path: {type: string}\nsteps:\n- id: a\n  tool: fetch\n  with:\n"
    source += f"    url: {services.url}/"
    source += '{{ path }}\noutput: "It says {{ steps.a }}"\n'
    Path("page.yaml").write_bytes(source.replace("\n", "\r\n").encode("utf-8-sig"))
    services.pages["/a b"] = "<p>hello</p>"
    assert (await finished("flow", "import", "page.yaml"))[0] == 0
    assert await finished("flow", "export", "page") == (0, source)
    code, printed = await finished("flow", "run", "page", "path=a b")
    assert (code, "It says hello" in printed) == (0, True)
    code, printed = await finished("flow", "run", "page", "path=missing")
    assert (code, "404" in printed) == (1, True)
    assert await finished("list", "--json") == (0, "[]\n")


@on("terminal")
async def test_the_flow_in_the_docs_and_the_examples_can_be_saved_and_scheduled(stage, bot):
    root = Path(__file__).parents[1]
    in_docs = (root / "docs" / "flows.md").read_text().split("```yaml")[1].split("```")[0]
    for source in (in_docs, *(file.read_text() for file in sorted((root / "examples" / "flows").iterdir()))):
        await SavedFlows(bot.database, bot.operations).save(OPERATOR, source, bot.now)
    for call, host in (("releases@1 repo=python/cpython", "github.com"), ("rain city=Berlin", "api.open-meteo.com")):
        assert host in (await stage.command("owner", f"flow Mondays at 9am in #dev: {call}")).text
    assert len(await bot.stored()) == 2
