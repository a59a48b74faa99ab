"""The calls into pydantic-ai, a request at a time: between any two, a run may have to pay, wait or be stored."""

import os
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import pydantic_ai
from pydantic_ai import exceptions, messages
from pydantic_ai.direct import model_request
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.native_tools import WebSearchTool
from pydantic_ai.tools import ToolDefinition

from whenbot.agents import providers
from whenbot.agents.answers import SEARCHES, Answer
from whenbot.config.model import ModelChoice
from whenbot.store.options import Step
from whenbot.tools.aside import aside
from whenbot.tools.tool import Tool

# Its first-run banner starts a daily version check, and a self-hosted bot should call nobody unasked.
pydantic_ai.BANNER_ENABLED = False
os.environ["PYDANTIC_AI_NO_VERSION_CHECK"] = "1"


class Library:
    def __init__(self, choice: ModelChoice) -> None:
        self.choice = choice
        self.model = providers.model_for(choice)
        self.price = providers.listed_price(choice)

    def dialogue(self, stored: str = "") -> "Dialogue":
        return Dialogue(self, messages.ModelMessagesTypeAdapter.validate_json(stored) if stored else [])


@dataclass
class Dialogue:
    library: Library
    history: list[messages.ModelMessage] = field(default_factory=list)

    def dumps(self) -> str:
        return messages.ModelMessagesTypeAdapter.dump_json(self.history).decode()

    def add(self, text: str, by_bot: bool = False) -> None:
        last = self.history[-1].parts[-1] if self.history and self.history[-1].parts else None
        # Some models' chat templates refuse two messages in a row from one side.
        if isinstance(last, messages.TextPart if by_bot else messages.UserPromptPart):
            last.content = f"{last.content}\n\n{text}"
        elif by_bot:
            self.history.append(messages.ModelResponse([messages.TextPart(text)]))
        else:
            self.history.append(messages.ModelRequest([messages.UserPromptPart(text)]))

    def add_results(self, results: Sequence[tuple[str, bool]]) -> None:
        """For the latest answer's calls, in order: each one's text, and whether it worked."""
        calls = [part for part in self.history[-1].parts if isinstance(part, messages.ToolCallPart)]
        parts = [
            messages.ToolReturnPart(call.tool_name, text, call.tool_call_id, outcome="success" if worked else "failed")
            for call, (text, worked) in zip(calls, results, strict=True)
        ]
        self.history.append(messages.ModelRequest(parts))

    async def ask(self, brief: str, tools: Collection[Tool], searches: bool, reply_tokens: int) -> Answer:
        return await aside(self._ask(brief, tools, searches, reply_tokens))

    async def _ask(self, brief: str, tools: Collection[Tool], searches: bool, reply_tokens: int) -> Answer:
        # OpenAI's search would otherwise open any live page, and a run fetches only the hosts that it was given.
        from_openai = self.library.choice.provider == "openai"
        search = WebSearchTool(external_web_access=False) if from_openai else WebSearchTool(max_uses=SEARCHES)
        offer = ModelRequestParameters(
            function_tools=[
                ToolDefinition(
                    name=one.name,
                    description=one.description,
                    parameters_json_schema=providers.portable(one.parameters),
                )
                for one in tools
            ],
            native_tools=[search] if searches else [],
            instruction_parts=[messages.InstructionPart(content=brief)],
        )
        try:
            response = await model_request(
                self.library.model,
                self.history,
                model_settings={"max_tokens": reply_tokens},
                model_request_parameters=offer,
            )
        except exceptions.AgentRunError as error:
            raise providers.failure(error) from None
        self.history.append(response)
        cost = response.usage.cost
        with suppress(LookupError, ValueError):
            cost = response.cost().total_price if cost is None and self.library.price else cost
        return Answer(
            text=_final_text(response),
            calls=tuple(Step(tool=call.tool_name, arguments=call.args_as_dict()) for call in response.tool_calls),
            whole=response.finish_reason != "length",
            filtered=response.finish_reason == "content_filter",
            paused=response.state == "suspended",
            input_tokens=response.usage.input_tokens,
            output_tokens=response.usage.output_tokens,
            cost=None if cost is None else float(cost),
        )


def _final_text(response: messages.ModelResponse) -> str:
    """Without what the model said to itself before a web search."""
    text = ""
    for part in response.parts:
        if isinstance(part, messages.TextPart):
            text += part.content
        elif isinstance(part, messages.NativeToolCallPart):
            text = ""
    return text
