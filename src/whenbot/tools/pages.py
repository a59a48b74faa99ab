"""HTML as readable text. Slow to import and to run: for a thread."""

import re
from collections.abc import Iterator
from itertools import islice
from urllib.parse import urljoin

from selectolax.lexbor import LexborHTMLParser, LexborNode, SelectolaxError

# The standard's parsing takes time with the square of the nesting: hours for a few megabytes of <div>.
TAGS = 100_000
_TAG = re.compile("</?[a-zA-Z]")
# It also copies each of these that is left open into every later paragraph, which can fill the memory.
# So they are renamed, in the page and in a selector, to elements that the parser does not know.
_COPIED = "b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u"
_FORMATTING = re.compile(rf"(</?)({_COPIED})(?=[\s/>])", re.IGNORECASE)
_IN_SELECTOR = re.compile(rf"""\[[^\]]*\]|"[^"]*"|'[^']*'|(?<![^\s>+~,(])({_COPIED})(?![\w\\-])""", re.IGNORECASE)

_LONGEST_URL = 2_000
_NOISE = (
    "script, style, noscript, template, svg, iframe, select, nav, dialog:not([open]), [hidden], [aria-hidden=true], "
    "[role=navigation], [role=search], [role=contentinfo], "
    "body > footer, body > div > footer, body > div > div > footer"
)
_FEEDS = "link[rel~=alternate i]:is([type*=rss i], [type*=atom i], [type*='feed+json' i])[href]"
# Marks for a break that is wanted, so that those of nested elements can be merged. The parser lets no NUL through.
_LINE, _PARAGRAPH = "\0l", "\0p"
_GLUE, _END = "\0g", "\0e"  # around the words of a heading or an item, which stay on the line of its sign
_BREAKS = re.compile(r" ?(?:\0[lpge] ?)+")
_AROUND = {
    **dict.fromkeys(("div", "section", "header", "footer", "main", "aside", "form", "br", "tr"), (_LINE, _LINE)),
    **dict.fromkeys(("dt", "dd", "details", "summary", "address", "caption", "figcaption"), (_LINE, _LINE)),
    **dict.fromkeys(("p", "article", "blockquote", "table", "ul", "ol", "dl", "hr"), (_PARAGRAPH, _PARAGRAPH)),
    **{f"h{level}": (f"{_PARAGRAPH}{'#' * level}{_GLUE}", _END + _PARAGRAPH) for level in range(1, 7)},
    **dict.fromkeys(("td", "th"), ("", " | ")),
    **dict.fromkeys(("button", "label"), (" ", " ")),
    "li": (f"{_LINE}-{_GLUE}", _END),
    "del": ("~~", "~~"),
    "sup": ("^", ""),
}
_SPACES = re.compile(r"\s+")
_LEFT_OVER = re.compile(r"^\|(?:\n|\Z)| \|$", re.MULTILINE)
_LINK = re.compile(r"\0\[((?:(?!\0\[).)*?)\0\](.*?)\0\)", re.DOTALL)
_MARKS = re.compile(r"(?:-|#{1,6})\0g|\0.")
_EMPTY = re.compile(r"\0[lp](?:-|#+)\0g(?: |\0[lp])*\0e")


def page_text(html: str, url: str) -> str:
    """The title, the feeds that the page advertises, and its text, with links in Markdown."""
    start = _start(html)
    tree = _parsed(start)
    url = _base(tree, url)
    title = tree.css_first("title:not(svg > title)")
    heading = [f"Title: {' '.join(title.text().split())}"] if title else []
    heading += [f"Feed: {feed}" for feed in _feeds(tree, url)]
    text = _text(tree.body, url) or "The page has no text. It may need JavaScript, which is not run."
    ending = f"[Cut: only the page's first {TAGS:,} tags were read.]" if len(start) < len(html) else ""
    return "\n\n".join(filter(None, ("\n".join(heading), text, ending)))


def page_words(html: str, selector: str = "") -> str | None:
    """Without links, whose addresses often differ at each visit. None if the selector matches nothing."""
    tree = _parsed(_start(html))
    if not selector:
        return _text(tree.body, None)
    texts: list[str] = []
    taken: set[int] = set()
    for node in tree.css(_renamed(selector)):
        if node.mem_id not in taken:
            taken.update(inner.mem_id for inner in node.css("*"))
            texts.append(_text(node, None))
    return "\n".join(texts) if texts else None


def is_selector(selector: str) -> bool:
    try:
        _parsed("").css(_renamed(selector))
    except SelectolaxError:
        return False
    return True


def advertised_feeds(html: str, url: str) -> list[str]:
    tree = _parsed(_start(html))
    return _feeds(tree, _base(tree, url))


def one_line(html: str) -> str:
    """The words of the start of a fragment, without its links."""
    return " ".join(_text(_parsed(html[:20_000]).body, None).split())


def absolute(href: str, base: str) -> str:
    """Empty unless it leads to something that a reader could follow."""
    href = href.strip()
    try:
        url = urljoin(base, href) if href and not href.startswith("#") else ""
    except ValueError:
        return ""
    usable = url.startswith(("http://", "https://", "mailto:")) and len(url) <= _LONGEST_URL
    return url.replace(" ", "%20") if usable else ""


def _start(html: str) -> str:
    beyond = next(islice(_TAG.finditer(html), TAGS, None), None)
    return html[: beyond.start()] if beyond else html


def _parsed(html: str) -> LexborHTMLParser:
    return LexborHTMLParser(_FORMATTING.sub(r"\1x-\2", html), scripting=True)


def _renamed(selector: str) -> str:
    return _IN_SELECTOR.sub(lambda found: f"x-{found[1]}" if found[1] else found[0], selector)


def _base(tree: LexborHTMLParser, url: str) -> str:
    base = tree.css_first("base[href]")
    return (absolute(base.attrs.sget("href"), url) if base else "") or url


def _feeds(tree: LexborHTMLParser, base: str) -> list[str]:
    feeds = dict.fromkeys(absolute(link.attrs.sget("href"), base) for link in tree.css(_FEEDS))
    return [feed for feed in feeds if feed][:5]


def _text(root: LexborNode | None, base: str | None) -> str:
    if root is None:
        return ""
    noise = {node.mem_id for node in root.css(_NOISE)} - {root.mem_id}
    marked = _LINK.sub(_link, "".join(_pieces(root, base, noise)))
    marked = re.sub("  +", " ", _EMPTY.sub(_LINE, marked))
    text = _LEFT_OVER.sub("", _BREAKS.sub(_merged, marked))
    # What marks remain are the spaces of a <pre>, and those of a link around another link.
    return _MARKS.sub(" ", re.sub("\n\n\n+", "\n\n", text)).strip()


def _link(link: re.Match[str]) -> str:
    """On one line, though the link may hold a whole card. One without words is an icon."""
    inside, url = link.groups()
    if not (label := " ".join(_MARKS.sub(" ", inside).split())):
        return inside
    edge = _LINE if "\0" in inside else ""
    return f"{edge}{' ' * inside.startswith(' ')}[{label}]({url}){' ' * inside.endswith(' ')}{edge}"


def _merged(breaks: re.Match[str]) -> str:
    if _GLUE in breaks[0]:
        return " "
    return "\n\n" if _PARAGRAPH in breaks[0] else "\n"


def _pieces(root: LexborNode, base: str | None, noise: set[int]) -> Iterator[str]:
    waiting: list[LexborNode | str] = [root]  # not recursive, since pages nest deeper than Python may
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            yield node
        elif node.is_text_node:
            yield _SPACES.sub(" ", node.text_content or "")
        elif node.mem_id in noise:
            continue
        elif node.tag == "pre":
            yield _PARAGRAPH + node.text().strip("\n").replace(" ", "\0s") + _PARAGRAPH
        elif node.tag == "img":
            yield f" {alt} " if (alt := " ".join(node.attrs.sget("alt").split())) else ""
        elif node.is_element_node:
            before, after = _around(node, base)
            yield before
            waiting.append(after)
            waiting += reversed(list(node.iter(include_text=True)))


def _around(node: LexborNode, base: str | None) -> tuple[str, str]:
    if node.tag == "a" and base and (url := absolute(node.attrs.sget("href"), base)):
        return "\0[", f"\0]{url}\0)"
    return _AROUND.get(node.tag or "", ("", ""))
