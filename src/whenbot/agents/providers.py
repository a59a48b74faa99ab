"""Builds pydantic-ai's model for a choice, and puts its errors in our own words."""

from typing import Any

from genai_prices import Usage, calc_price
from pydantic_ai import exceptions
from pydantic_ai.models import Model

from whenbot.agents.spending import TurnFailed
from whenbot.config.definitions import Price
from whenbot.config.model import ModelChoice

# Our own words, since a provider's can quote the key or the request.
_CAUSES: dict[type[Exception], str] = {
    exceptions.ModelAuthenticationError: "The model's provider refused the key. Set a good one and restart the bot.",
    exceptions.ModelNotFoundError: "The model's provider does not know that model. Check WHENBOT_MODEL.",
    exceptions.ModelQuotaExceededError: "The account with the model's provider has run out of credit.",
    exceptions.ModelRateLimitError: "The model's provider is limiting requests.",
    exceptions.ModelContextWindowExceededError: "What was read is more than the model can hold. Name fewer channels.",
    exceptions.ModelConnectionError: "I could not reach the model. Check that its server is up, and WHENBOT_MODEL_URL.",
    exceptions.ContentFilterError: "The model's provider filtered out the reply.",
    exceptions.UnexpectedModelBehavior: "The model gave no reply that I could use.",
}
_TRANSIENT = (
    exceptions.ModelRateLimitError,
    exceptions.ModelUnavailableError,
    exceptions.ModelServerError,
    exceptions.ModelConnectionError,
    exceptions.ModelRequestTimeout,
)
_REFUSED = (exceptions.ModelHTTPError, exceptions.ModelConnectionError, exceptions.ModelRequestRejectedError)


def failure(error: Exception) -> TurnFailed:
    refused = isinstance(error, _REFUSED)
    billed = not refused or isinstance(error, exceptions.ModelTimeoutError)
    return TurnFailed(_cause(error), isinstance(error, _TRANSIENT), billed)


def portable(schema: Any) -> Any:
    """llama.cpp compiles a schema to a grammar, and fails on a pattern or a large bound. The tool still checks them."""
    if isinstance(schema, list):
        return [portable(one) for one in schema]
    if not isinstance(schema, dict):
        return schema
    return {
        key: portable(value)
        for key, value in schema.items()
        if not (key == "pattern" and isinstance(value, str))
        and not (key in ("maxLength", "maxItems") and isinstance(value, int) and value > 1_000)
    }


def _cause(error: Exception) -> str:
    if isinstance(error, exceptions.ModelHTTPError) and error.provider_error_type == "exceed_context_size_error":
        return "The request is more than the model's context can hold. Start its server with a larger one."
    for kind, cause in _CAUSES.items():
        if isinstance(error, kind):
            return cause
    if isinstance(error, exceptions.ModelHTTPError):
        return f"The model's provider answered with error {error.status_code}."
    if isinstance(error, exceptions.ModelRequestRejectedError):
        return "That model cannot take tools through this API. If it is OpenAI's, name it as openai:NAME."
    return f"The model's provider failed ({type(error).__name__})."


def listed_price(choice: ModelChoice) -> Price | None:
    """The one that the installed price list gives."""
    # Some prices rise for a long request, so it is asked about one of common size.
    usage = Usage(input_tokens=10_000, output_tokens=10_000)
    try:
        if choice.provider == "compatible":
            found = calc_price(usage, choice.name, provider_api_url=choice.url)
        else:
            found = calc_price(usage, choice.name, provider_id=choice.provider.removesuffix("-chat"))
    except LookupError:
        return None
    return Price(input=float(found.input_price) * 100, output=float(found.output_price) * 100)


def model_for(choice: ModelChoice) -> Model:
    # Each provider's SDK takes about a second to import, so only the chosen one is.
    if choice.provider == "anthropic":
        from pydantic_ai.models.anthropic import AnthropicModel
        from pydantic_ai.providers.anthropic import AnthropicProvider

        return AnthropicModel(choice.name, provider=AnthropicProvider(api_key=choice.key or "-", base_url=choice.url))

    from pydantic_ai.models.openai import OpenAIChatModel, OpenAIResponsesModel
    from pydantic_ai.providers.ollama import OllamaProvider
    from pydantic_ai.providers.openai import OpenAIProvider
    from pydantic_ai.providers.openai_compatible import OpenAICompatibleProvider

    if choice.provider == "ollama":
        return OpenAIChatModel(choice.name, provider=OllamaProvider(base_url=choice.url, api_key=choice.key))
    if choice.url:
        server = OpenAICompatibleProvider("compatible", base_url=choice.url, api_key=choice.key)
        return OpenAIChatModel(choice.name, provider=server)
    api = OpenAIResponsesModel if choice.provider == "openai" else OpenAIChatModel
    return api(choice.name, provider=OpenAIProvider(api_key=choice.key))
