"""Reads a model's Markdown as it was meant, for adapters to render."""

import re
from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.rules_core import StateCore
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from rich.cells import cell_len

from whenbot.platforms.mentions import CODE, Mentioned, mentions_in

# One or more names like :tada:, but nothing in a time or an address such as 10:30:00 or a:b:c.
EMOJI = r"(?<![\w:])(?::(?:[a-z][a-z0-9_+-]{0,60}|[+-]1|100):)+(?![\w:])"

_DEEPEST = 60  # well within Python's recursion limit, for the renderers
_LINE_BREAK = re.compile(rf"{CODE}|\\.|(?P<tag>(?i:<br ?/?>))")
_IN_ADDRESS = re.compile(r"https?://[^\s<>()\[\]]*\Z")
_ADDRESS_GOES_ON = re.compile(r"[.?#=&-]*[\w/]")
_LONGEST_ADDRESS = 500  # that is looked back over
_OPENING, _CLOSING = "「『（【“", ":：。、！？」』）】”"


def parse(text: str) -> SyntaxTreeNode | None:
    """None if it is nested too deep. The parser would drop part of it, and a model can repeat an asterisk for ever."""
    tokens = _parser.parse(text)
    return SyntaxTreeNode(tokens) if _depth(tokens) < _DEEPEST - 1 else None


def words(node: SyntaxTreeNode) -> str:
    return "".join(inner.content for inner in node.walk() if inner.type in ("text", "code_inline"))


def rows(table: SyntaxTreeNode) -> list[list[SyntaxTreeNode]]:
    """The cells of each, the headings first."""
    return [row.children for section in table.children for row in section.children]


def grid(table: SyntaxTreeNode, widest_column: int, widest_line: int) -> str | None:
    """A table lined up for a code block. None if it is too wide, or holds what a code block would spoil."""
    texts = [[words(cell) for cell in row] for row in rows(table)]
    widths = [max(map(cell_len, column)) for column in zip(*texts, strict=True)]
    too_wide = max(widths) > widest_column or sum(widths) + 2 * len(widths) > widest_line
    if len(texts) > 1 and (too_wide or any(map(_is_live, table.walk()))):
        return None
    headings, *body = texts
    lines = [headings, ["-" * width for width in widths], *body] if any(headings) else body
    return "\n".join("  ".join(map(_padded, line, widths)).rstrip() for line in lines)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - cell_len(text))


def _is_live(node: SyntaxTreeNode) -> bool:
    if node.type != "text":
        return node.type in ("link", "image", "softbreak", "hardbreak")
    names_an_id = any(mention.kind is not Mentioned.EVERYBODY for mention in mentions_in(node.content))
    return names_an_id or bool(re.search(rf"https?://|<t:\d|{EMOJI}", node.content))


def _depth(tokens: Sequence[Token]) -> int:
    return max((token.level + _depth(token.children or ()) for token in tokens), default=0)


def _breaks_in_cells(state: StateCore) -> None:
    """A cell has no other way to hold a line break, so models write <br> though all other HTML stays text."""
    for before, token in zip(state.tokens, state.tokens[1:], strict=False):
        if before.type == "td_open":
            token.content = _LINE_BREAK.sub(lambda found: "\n" if found["tag"] else found[0], token.content).strip()


def _emphasis(state: StateInline, silent: bool) -> bool:
    """CommonMark finds emphasis in an address like /__init__.py, and none in **Note:**text, as Chinese is written."""
    start, text = state.pos, state.src
    if not emphasis.tokenize(state, silent):
        return False
    run = text[start : state.pos]
    in_address = (
        run[0] == "_"
        and _ADDRESS_GOES_ON.match(text, state.pos)
        and _IN_ADDRESS.search(text, max(start - _LONGEST_ADDRESS, 0), start)
    )
    for delimiter in state.delimiters[-len(run) :]:
        if in_address:
            delimiter.open = delimiter.close = False
        elif run == "**":
            delimiter.open |= text.startswith(tuple(_OPENING), state.pos)
            delimiter.close |= text.endswith(tuple(_CLOSING), 0, start)
    return True


_parser = MarkdownIt("commonmark", {"html": False, "maxNesting": _DEEPEST}).enable(["table", "strikethrough"])
_parser.core.ruler.after("block", "breaks_in_cells", _breaks_in_cells)
_parser.inline.ruler.at("emphasis", _emphasis)
