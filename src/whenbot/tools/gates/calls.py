"""Wakes when the result of a tool's call changes."""

from contextlib import suppress

from pydantic import JsonValue
from pydantic_core import from_json

from whenbot.config.errors import BadInput, NotAllowed
from whenbot.tools.gates.findings import literal
from whenbot.tools.gates.snapshots import compared, text_of
from whenbot.tools.gates.verdicts import GateBroken, Sighting, steady
from whenbot.tools.gates.watching import Look, in_thread
from whenbot.tools.tool import Effect, Tool, ToolError

_ONLY_READS = "A gate only looks, and acts on nothing."
_REFUSED = {
    "search_memory": "The bot's own notes would wake it.",
    **dict.fromkeys(("read_channel", "read_dm"), "Use the channel gate, which leaves out the bot's own posts."),
    **dict.fromkeys(("ask_agent", "delegate_tasks", "web_search"), "A gate runs no model."),
    **dict.fromkeys(("stay_quiet", "send_message", "push"), _ONLY_READS),
}


def check_tool(name: str) -> None:
    if name in _REFUSED:
        raise BadInput(f"A gate cannot watch {name}. {_REFUSED[name]}")


def check_reads(tool: Tool) -> None:
    if tool.effect is not Effect.READS:
        raise BadInput(f"A gate cannot watch {tool.name}, which may change something unless it is listed as read_only.")


async def watch(look: Look) -> Sighting:
    assert look.gate.step
    step = look.gate.step
    check_tool(step.tool)
    if (tool := look.watching.tools.get(step.tool)) is None:
        raise GateBroken(f"There is no tool called “{step.tool[:64]}” for this schedule.")
    check_reads(tool)
    try:
        result = await look.probe(step, lambda: tool.call(step.arguments))
    except (BadInput, NotAllowed) as error:
        cause = steady(look.watching.secrets.hidden(str(error)))
        raise GateBroken(f"{step.tool} failed: {cause}", isinstance(error, ToolError) and error.transient) from None
    return await in_thread(_sighting, look, result)


def _sighting(look: Look, result: JsonValue) -> Sighting:
    # Many MCP servers send their JSON as text.
    if isinstance(result, str) and result.lstrip().startswith(("{", "[")):
        with suppress(ValueError):
            result = from_json(result.encode(errors="replace"), allow_inf_nan=False)
    text, name = text_of(look.watching.secrets.hidden_in(result)), literal(look.subject)
    return compared(look, text, f"The result of {name}", f"No change in the result of {name}.")
