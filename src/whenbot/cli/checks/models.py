"""Tries each model with one tiny request."""

from collections import defaultdict

from pydantic import JsonValue

from whenbot.agents.spending import ASSUMED_PRICE
from whenbot.agents.thinking import Libraries
from whenbot.cli.checks.verdicts import limited, together, unchecked
from whenbot.cli.salvage import Salvage
from whenbot.config.definitions import DEFAULT_AGENT
from whenbot.config.errors import WhenbotError
from whenbot.config.model import ModelChoice, default_model, model_of
from whenbot.platforms.guide import Finding, Verdict
from whenbot.tools.tool import Effect, Tool, Values

SECONDS = 90.0  # a local server may first have to load the model
_REPLY_TOKENS = 200


async def check_models(found: Salvage) -> list[Finding]:
    if "WHENBOT_MODEL_URL" in found.faults:
        return unchecked("Model", "WHENBOT_MODEL_URL")
    settings, findings = found.settings, []
    priced: dict[ModelChoice, bool] = defaultdict(lambda: True)
    for name in settings.definitions.agent_names:
        agent = settings.definitions.agent(name)
        try:
            if name != DEFAULT_AGENT or default_model(settings) or agent.model:
                priced[model_of(settings, name)] &= agent.price is not None
        except WhenbotError as error:
            findings.append(Finding(Verdict.PROBLEM, f"Agent {name}", str(error)))
    libraries = Libraries()
    findings += await together(check_model(libraries, choice, has_price) for choice, has_price in priced.items())
    if priced and not settings.definitions.limits.day:
        text = "It is $0 a day, so no prompt or routine can run. Raise `day` under [limits] in whenbot.toml."
        findings.append(Finding(Verdict.WARNING, "Budget", text))
    none = "None is set, so there are no prompts or conversation. `whenbot init` adds one."
    return findings or [Finding(Verdict.FINE, "Model", none)]


async def check_model(libraries: Libraries, choice: ModelChoice, has_price: bool) -> list[Finding]:
    subject = f"Model {choice.name}"

    async def check() -> list[Finding]:
        library = await libraries.get(choice)
        dialogue = library.dialogue()
        dialogue.add("Call the tool `ready`.")
        answer = await dialogue.ask("This is a test of the connection.", [_READY], False, _REPLY_TOKENS)
        verdict, text = Verdict.FINE, "It answers, and can call tools." if answer.calls else "It answers."
        # A model that thinks first may have used up its few tokens before it came to the call.
        if answer.whole and not answer.calls:
            verdict = Verdict.WARNING
            text += " But it did not call the tool that it was given. Choose a model and server that support tools."
        if not (has_price or library.price):
            text += (
                f" Its price is not known, so budgets count ${ASSUMED_PRICE.input:g} in and ${ASSUMED_PRICE.output:g} "
                "out for a million tokens, unless its agent has a `price` in whenbot.toml."
            )
        return [Finding(verdict, subject, text)]

    return await limited(subject, check(), SECONDS)


async def _nothing(values: Values) -> JsonValue:
    return None


_READY = Tool("ready", "Says that you are ready.", {"type": "object", "properties": {}}, _nothing, Effect.READS)
