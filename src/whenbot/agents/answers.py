"""A model's answer to one request, in terms that need no model library."""

from dataclasses import dataclass

from whenbot.store.options import Step

SEARCHES = 3  # on the web, in one request


@dataclass(frozen=True)
class Answer:
    text: str
    calls: tuple[Step, ...]
    whole: bool
    filtered: bool
    paused: bool  # in the middle of its own searching; it goes on when asked again
    input_tokens: int  # 0 where the server does not say
    output_tokens: int
    cost: float | None
