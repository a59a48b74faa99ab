"""`whenbot init`, from nothing and again."""

import json
import re
import tomllib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

from tests.guided.person import doctor, init, install, saved, tokens, toml
from tests.stages.discord.world import INSTALL
from tests.stages.slack.server import APP_TOKEN, BOT_TOKEN
from tests.stages.slack.workspace import MANIFEST

SLACK = {"Bot token": [BOT_TOKEN], "App-level token": [APP_TOKEN], "name or id": ["owner"]}


def on_discord(stage):
    return {"Choose [1]": ["discord"], "Bot token": [stage.token]}


def local(model, **more):
    return {"Choose [5]": ["another"], "Model": ["tiny"], "URL": [f"{model.url}/v1"]} | more


def link(result, start):
    return parse_qs(urlsplit(re.search(rf"{start}\S+", result.out)[0]).query)


async def test_it_leads_from_nothing_to_a_first_message_and_a_clean_bill_of_health(stage, model):
    platform = SLACK if stage.platform == "slack" else on_discord(stage)
    result = await init(platform | local(model, Key=["local-model-key"], dollars=["$2.50"]))
    assert result.code == 0
    assert [(seen.where, "/schedule remind me" in seen.text) for seen in stage.seen] == [("@owner", True)]
    assert saved().items() >= (tokens(stage) | {"WHENBOT_OWNERS": stage.env["WHENBOT_OWNERS"]}).items()
    assert Path(".env").stat().st_mode & 0o777 == 0o600
    assert [headers["Authorization"] for headers in model.headers] == ["Bearer local-model-key"]
    assert tomllib.loads(toml().read_text()) == {"limits": {"day": 2.5}}
    assert "whenbot serve" in result.out
    assert not any(secret in result.out for secret in (*tokens(stage).values(), "local-model-key"))
    assert (await doctor()).out.endswith("All is well.\n")


async def test_the_slack_link_holds_the_manifest_with_the_command_that_was_chosen():
    result = await init(SLACK | {"Slash command": ["My Command", "/later"]})
    written = link(result, r"https://api.slack.com/apps\?")["manifest_json"][0]
    assert json.loads(written) == json.loads(json.dumps(MANIFEST).replace('"/schedule"', '"/later"'))
    assert saved()["WHENBOT_COMMAND"] == "later"


async def test_a_command_named_in_the_shell_reaches_the_link_and_is_kept(monkeypatch):
    monkeypatch.setenv("WHENBOT_COMMAND", "later")
    assert "%22%2Flater%22" in (await init(SLACK)).out
    assert saved()["WHENBOT_COMMAND"] == "later"


async def test_what_the_shell_holds_is_saved_only_with_consent(monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", BOT_TOKEN)
    result = await init(SLACK | {"Bot token": [""], "Save them": ["no"]})
    assert (result.code, set(saved())) == (0, {"SLACK_APP_TOKEN", "WHENBOT_OWNERS"})


async def test_it_waits_until_the_discord_invite_has_been_used(discord):
    discord.invited = False
    result = await init(on_discord(discord) | {"Press Enter": ["", lambda: setattr(discord, "invited", True)]})
    assert link(result, "https://discord.com/oauth2/") == {
        "client_id": [discord.world.bot],
        "scope": ["bot applications.commands"],
        "permissions": [INSTALL["install_params"]["permissions"]],
    }
    assert result.code == 0


@pytest.mark.parametrize(
    ("question", "wrong", "explanation"),
    [
        ("Bot token", APP_TOKEN, "swapped"),
        ("App-level token", BOT_TOKEN, "swapped"),
        ("Bot token", "xoxp-of-a-person", "a person's token"),
        ("Bot token", "0123456789abcdef" * 2, "signing secret"),
        ("Bot token", "xoxb-revoked", "Slack refused SLACK_BOT_TOKEN"),
        ("App-level token", "xapp-revoked", "connections:write"),
        ("Bot token", "xoxb-two words é", "one word"),
    ],
)
async def test_a_wrong_slack_token_is_explained_and_asked_for_again(slack, question, wrong, explanation):
    result = await init(SLACK | {question: [wrong, *SLACK[question]]})
    assert explanation in result.out
    assert wrong not in result.out
    assert saved().items() >= tokens(slack).items()


@pytest.mark.parametrize(
    ("wrong", "explanation", "is_sent"),
    [("123456789012345678", "Application ID", False), (BOT_TOKEN, "Slack's", False), ("a.stale.one", "refused", True)],
)
async def test_a_wrong_discord_token_is_explained_and_is_not_saved(discord, wrong, explanation, is_sent):
    result = await init(on_discord(discord) | {"Bot token": [wrong]})
    assert (explanation in result.out, bool(discord.rest.requests)) == (True, is_sent)
    assert not Path(".env").exists()


async def test_a_whole_line_from_another_env_file_may_be_pasted():
    await init(SLACK | {"Bot token": [f'\x1b[200~export SLACK_BOT_TOKEN="{BOT_TOKEN}" \x1b[201~']})
    assert saved()["SLACK_BOT_TOKEN"] == BOT_TOKEN


async def test_after_an_outage_enter_tries_the_same_token_again(slack):
    slack.server.spoil("auth.test", "503")
    result = await init(SLACK | {"Bot token": [BOT_TOKEN, ""]})
    assert (result.code, "HTTP 503" in result.out) == (0, True)


@pytest.mark.parametrize(("stop", "code"), [([KeyboardInterrupt], 130), ([], 1)])
async def test_stopping_keeps_what_was_checked_and_the_next_run_goes_on_from_there(stop, code):
    result = await init({"Bot token": [BOT_TOKEN], "App-level token": stop})
    assert (result.code, result.err, saved()) == (code, "", {"SLACK_BOT_TOKEN": BOT_TOKEN})
    assert (await init(SLACK | {"Bot token": [""]})).code == 0


async def test_a_second_run_with_only_enter_changes_nothing(slack, discord, model):
    install(slack, discord, WHENBOT_MODEL="tiny", WHENBOT_MODEL_URL=f"{model.url}/v1")
    toml("[limits]\nday = 3.0  # agreed\n")
    before = Path(".env").read_text(), toml().read_text()
    result = await init({"Save them": ["no"]})
    assert (result.code, Path(".env").read_text(), toml().read_text()) == (0, *before)
    assert (len(slack.seen), len(discord.seen)) == (1, 1)


async def test_an_existing_env_file_keeps_its_lines_and_becomes_private():
    Path("kept").write_bytes("SLACK_BOT_TOKEN=xoxb-old\r\n# mine\r\nOTHER='a b'".encode("utf-8-sig"))
    Path("kept").chmod(0o644)
    Path(".env").symlink_to("kept")
    await init(SLACK)
    text = Path("kept").read_text()
    assert ("# mine\nOTHER='a b'\n" in text, "xoxb-old" in text, BOT_TOKEN in text) == (True, False, True)
    assert Path("kept").stat().st_mode & 0o777 == 0o600


async def test_a_value_that_the_shell_would_override_is_pointed_out(monkeypatch):
    monkeypatch.setenv("SLACK_BOT_TOKEN", "xoxb-old")
    assert "unset SLACK_BOT_TOKEN" in (await init(SLACK)).out


async def test_an_owner_is_added_by_id_and_cannot_be_a_bot_or_an_outsider(stage):
    install(stage)
    tries = ["robot", stage.ids["robot"], stage.ids["outsider"], "@", stage.ids["admin"]]
    result = await init({"Choose [": ["", "add", "", ""], "name or id": tries})
    assert result.out.count("no such person") == 4
    assert saved()["WHENBOT_OWNERS"] == f"{stage.env['WHENBOT_OWNERS']},{stage.platform}:{stage.ids['admin']}"


async def test_of_two_people_with_one_name_neither_is_taken_by_default(slack):
    for name in ("member", "other"):
        slack.slack.user(name)["profile"]["real_name"] = "Ada Lovelace"
    await init(SLACK | {"name or id": ["ada"], "Choose: ": ["", "7", "2"]})
    assert saved()["WHENBOT_OWNERS"] == f"slack:{slack.ids['other']}"


async def test_for_a_teams_application_the_teams_owner_is_offered(discord):
    discord.application = {"team": {"owner_user_id": discord.ids["admin"]}}
    await init(on_discord(discord))
    assert saved()["WHENBOT_OWNERS"] == f"discord:{discord.ids['admin']}"


async def test_a_closed_dm_is_explained_and_can_be_tried_again(discord):
    discord.world.closed_dms.add(discord.ids["owner"])
    result = await init(on_discord(discord) | {"Press Enter": [discord.world.closed_dms.clear]})
    assert (result.code, "Privacy Settings" in result.out, len(discord.seen)) == (0, True, 1)


async def test_with_no_first_message_it_does_not_claim_success():
    result = await init(SLACK | {"name or id": ["skip"]})
    assert (result.code, "Sent" in result.out) == (1, False)


@pytest.mark.parametrize(("provider", "key"), [("anthropic", "ANTHROPIC_API_KEY"), ("openai", "OPENAI_API_KEY")])
async def test_only_a_key_that_works_is_saved(model, provider, key):
    model.script.append(401)
    result = await init(SLACK | {"Choose [5]": [provider], "Key": ["the-bad-key", "the-good-key"]})
    assert ("refused the key" in result.out, "the-bad-key" in result.out) == (True, False)
    assert (saved()[key], saved()["WHENBOT_MODEL"].partition(":")[0]) == ("the-good-key", provider)


async def test_a_chat_token_is_not_sent_to_a_model(model):
    result = await init(SLACK | local(model, Key=[BOT_TOKEN]) | {"Choose [4]": ["skip"]})
    assert ("not sent" in result.out, model.requests, "WHENBOT_MODEL" in saved()) == (True, [], False)


async def test_one_servers_key_does_not_follow_to_another(slack, model):
    install(slack, WHENBOT_MODEL="old", WHENBOT_MODEL_URL=f"{model.url}/old", WHENBOT_MODEL_KEY="the-old-key")
    await init({"Keep old": ["no"], "URL": [f"{model.url}/v1"]})
    assert "the-old-key" not in str(model.headers[0]) + Path(".env").read_text()


@pytest.mark.parametrize(
    "before",
    [
        '# ours\n[limits]\nday = 10  # agreed\nrun = 1\n\n[agents.a]\ndescription = "x"  # kept\n',
        '# ours\n[agents.a]\ndescription = "x"  # kept',
        "limits = { run = 1 }  # inline\n",
        "limits.run = 1  # dotted\n[agents.a]\n",
    ],
)
async def test_the_budget_leaves_the_rest_of_whenbot_toml_alone(slack, model, before):
    install(slack)
    toml(before)
    await init(local(model, dollars=["lots", "-1", "nan", "4"]))
    expected = tomllib.loads(before)
    expected.setdefault("limits", {})["day"] = 4
    assert tomllib.loads(after := toml().read_text()) == expected
    assert re.findall("#.*", after) == re.findall("#.*", before)


async def test_a_broken_whenbot_toml_is_named_and_not_touched(slack, model):
    install(slack)
    toml("[limits\n")
    result = await init(local(model))
    assert ("budget cannot be set" in result.out, toml().read_text(), len(slack.seen)) == (True, "[limits\n", 1)


async def test_a_mistaken_owner_is_mended(slack):
    install(slack, WHENBOT_OWNERS="ada")
    await init({"name or id": ["owner"]})
    assert saved()["WHENBOT_OWNERS"] == slack.env["WHENBOT_OWNERS"]


async def test_under_systemd_it_writes_a_unit_for_this_folder(monkeypatch):
    monkeypatch.setattr("whenbot.cli.walkthrough.running.SYSTEMD", Path.cwd())
    unit = Path(re.search(r"enable --now (\S+)", (await init(SLACK)).out)[1]).read_text()
    assert f"WorkingDirectory={Path.cwd()}\n" in unit
    assert Path(re.search(r'ExecStart="(.*)" serve', unit)[1]).is_file()


async def test_the_zone_on_offer_is_the_owner_s_or_else_the_machine_s(stage, monkeypatch):
    monkeypatch.delenv("WHENBOT_TIMEZONE")
    monkeypatch.setattr("tzlocal.get_localzone_name", lambda: "Asia/Tokyo")
    await init(SLACK if stage.platform == "slack" else on_discord(stage))
    assert saved()["WHENBOT_TIMEZONE"] == ("America/New_York" if stage.platform == "slack" else "Asia/Tokyo")


async def test_a_wrong_zone_is_asked_for_again_and_the_right_one_is_offered_next_time(slack, monkeypatch):
    monkeypatch.delenv("WHENBOT_TIMEZONE")
    install(slack, WHENBOT_TIMEZONE="Atlantis")
    assert "Lemuria" not in (await init({"Time zone": ["Lemuria", "berlin"]})).out
    assert "Time zone [Europe/Berlin]" in (await init({})).out
