"""Checks what the bot sent against Slack's and Discord's published schemas, where those lie beside the checkout."""

import json
from functools import cache
from pathlib import Path

import jsonschema
import pytest

SPECS = Path(__file__).parents[2] / "shared" / "specs"
needs_specs = pytest.mark.skipif(not SPECS.is_dir(), reason="The platforms' schemas are not in ../shared/specs")
_DISCORD = "discord/openapi.json"


@cache
def spec(name):
    return json.loads((SPECS / name).read_text())


def faults_of(stage):
    return {"slack": _slack_faults, "discord": _discord_faults}.get(stage.platform, lambda _: [])(stage)


@cache
def faults_of_block(written):
    schema = spec("slack/block-kit.structure.schema.json") | {"$ref": "#/definitions/Blocks"}
    return [error.message for error in jsonschema.Draft7Validator(schema).iter_errors([json.loads(written)])]


def _slack_faults(stage):
    holders = [_loaded(arguments.get("view", arguments)) for _, arguments in stage.server.calls]
    blocks = [block for holder in holders for block in _loaded(holder.get("blocks", []))]
    return [fault for block in blocks for fault in faults_of_block(json.dumps(block))]


def _loaded(value):
    return json.loads(value) if isinstance(value, str) else value


def _discord_faults(stage):
    faults = []
    for method, path, body in stage.rest.requests:
        operation = spec(_DISCORD)["paths"][path][method.lower()]
        if body is not None:
            schema = operation["requestBody"]["content"]["application/json"]["schema"]
            validator = jsonschema.Draft202012Validator(schema | {"components": spec(_DISCORD)["components"]})
            faults += [f"{method} {path}: {error.message}" for error in validator.iter_errors(_ids_as_text(body))]
    return faults


def _ids_as_text(value, name=""):
    """discord.py sends ids as numbers, which Discord takes, though the spec has them only as strings."""
    if isinstance(value, dict):
        return {key: _ids_as_text(inner, key) for key, inner in value.items()}
    if isinstance(value, list):
        return [_ids_as_text(inner, name) for inner in value]
    return str(value) if name in ("id", "users", "roles") or name.endswith("_id") else value
