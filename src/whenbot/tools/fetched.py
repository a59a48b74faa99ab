"""What a server answered."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Fetched:
    url: str  # after redirects
    status: int
    content_type: str  # lower case, without parameters; empty if the server gave none
    charset: str | None
    body: bytes = field(repr=False)  # decompressed

    @property
    def may_pass(self) -> bool:
        """Of a failure."""
        return self.status >= 500 or self.status in (408, 429)
