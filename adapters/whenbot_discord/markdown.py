"""Rewrites a model's Markdown in the dialect that Discord shows.

Discord has no tables, rules, images or reference links, only three levels of heading, and underlines `__this__`.
"""

import re
from functools import lru_cache

from markdown_it.tree import SyntaxTreeNode

from whenbot.platforms import markdown
from whenbot_discord import markup

_WRAPPERS = {"strong": "**", "em": "*", "s": "~~"}
_GRID_WIDTH = 60  # a wider code block wraps, and its columns are lost


@lru_cache(maxsize=32)  # each part is asked for by a call of its own
def convert(text: str) -> str:
    tree = markdown.parse(text)
    return (_blocks(tree) if tree else "") or text


def _blocks(parent: SyntaxTreeNode) -> str:
    return "\n\n".join(_block(node) for node in parent.children)


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "heading":
            level = int(node.tag[1])
            return f"{'#' * level} {_inline(node)}" if level <= 3 else _bold(node)
        case "fence" | "code_block":
            language = re.match(r"[\w+#-]{0,20}", node.info.strip())
            return markup.code_block(node.content.rstrip("\n"), language[0] if language else "")
        case "blockquote":
            # Quotes do not nest.
            return re.sub(r"(?m)^> > ", "> ", markup.quote(_blocks(node)))
        case "bullet_list":
            return "\n".join(_item("- ", item) for item in node.children)
        case "ordered_list":
            first = int(node.attrs.get("start", 1))
            return "\n".join(_item(f"{number}. ", item) for number, item in enumerate(node.children, first))
        case "table":
            return _table(node)
        case "hr":
            return "─" * 12
    return _inline(node)


def _item(bullet: str, item: SyntaxTreeNode) -> str:
    # Indenting a code block would indent the code in it.
    blocks = [
        _block(node) if node.type in ("fence", "code_block") else re.sub(r"(?m)^", " " * len(bullet), _block(node))
        for node in item.children
    ]
    return bullet + "\n".join(blocks).lstrip(" ")


def _table(node: SyntaxTreeNode) -> str:
    """A code block, or else a bullet for each row."""
    if grid := markdown.grid(node, _GRID_WIDTH, _GRID_WIDTH):
        return markup.code_block(grid)
    headings, *rows = markdown.rows(node)
    labels = [f"{_bold(cell)}: " if markdown.words(cell) else "" for cell in headings]
    lines = (
        " · ".join(label + text for label, text in zip(labels, map(_inline, row), strict=True) if text) for row in rows
    )
    return "\n".join("- " + line.replace("\n", "\n  ") for line in lines if line)


def _bold(node: SyntaxTreeNode) -> str:
    text = _inline(node)
    return text if not text or any(inner.type == "strong" for inner in node.walk()) else f"**{text}**"


def _inline(node: SyntaxTreeNode) -> str:
    inside = "".join(_inline(child) for child in node.children)
    match node.type:
        case "text":
            return markup.prose(node.content)
        case "code_inline":
            return markup.code(node.content)
        case "softbreak" | "hardbreak":
            return "\n"
        case "link":
            # A linked image would be a link inside a link.
            has_image = any(child.type == "image" for child in node.children)
            return markup.link(markup.escape(markdown.words(node)) if has_image else inside, str(node.attrs["href"]))
        case "image":
            return markup.link(inside or "image", str(node.attrs["src"]))
    wrapper = _WRAPPERS.get(node.type, "")
    return wrapper + inside + wrapper
