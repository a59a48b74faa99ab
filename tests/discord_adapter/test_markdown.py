import pytest

from whenbot.platforms.splitting import split_text
from whenbot_discord.markdown import convert

BURIED = "*" * 3000 + "deep" + "*" * 3000


@pytest.mark.parametrize(
    "text",
    [
        "## Summary\n\n**Bold**, *slanted*, ~~gone~~ and `a*b` in snake_case at 9:25:00 & a < b",
        "- one\n  - nested\n- two\n\n3. three\n4. four",
        "```py\n| a | b |\n|---|---|\n#### kept\n```",
        "> quoted\n> twice",
        "[a post](https://example.com/a_b) in <#123> at https://example.com/_x_y",
        "https://example.com/pkg/__init__.py and https://example.com/_a_/b",
        "**注意：**今日は**「雨」**です, **Note:**text",
        "Shipped :tada::100: <:party:123> <a:wave:45>",
        "https://example.com/:x:/r/_layouts",
    ],
)
def test_what_discord_already_shows_is_left_alone(text):
    assert convert(text) == text


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("#### Deep", "**Deep**"),
        ("Title\n===", "# Title"),
        ("__bold__", "**bold**"),
        ("a\n\n---\n\nb", f"a\n\n{'─' * 12}\n\nb"),
        ("![chart](https://example.com/c.png)", "[chart](https://example.com/c.png)"),
        ("[![ci](https://example.com/b.svg)](https://example.com)", "[ci](https://example.com)"),
        ("[docs][1]\n\n[1]: https://example.com/a_(b)", "[docs](https://example.com/a_%28b%29)"),
        ("[local](/path) <https://example.com>", "local https://example.com"),
        ("~~~\ncode\n~~~", "```\ncode\n```"),
        ("a || b || c, 2 * 3", "a \\|\\| b \\|\\| c, 2 \\* 3"),
        ("| Bug | N |\n|-|-|\n| **crash** | 12 |", "```\nBug    N\n-----  --\ncrash  12\n```"),
        ("| Bug | N |\n|-|-|\n| [a](https://example.com) | 1 |", "- **Bug**: [a](https://example.com) · **N**: 1"),
        (f"| Bug | N |\n|-|-|\n| {'x' * 70} | |", f"- **Bug**: {'x' * 70}"),
        ("| Who | N |\n|-|-|\n| <@1> | 2 |\n| | |", "- **Who**: <@1> · **N**: 2"),
        ("| See |\n|-|\n| https://example.com |", "- **See**: https://example.com"),
        ("| Steps |\n|-|\n| a<br>b<BR />`<br>` |", "- **Steps**: a\n  b\n  `<br>`"),
        ("| Day | N |\n|-|-|\n| 火曜日 | 1 |", "```\nDay     N\n------  -\n火曜日  1\n```"),
        ("| | |\n|-|-|\n| a | 1 |", "```\na  1\n```"),
        ("_see https://example.com/a_. f(**a) g(**b)", "*see https://example.com/a*. f(\\*\\*a) g(\\*\\*b)"),
    ],
)
def test_what_discord_lacks_is_rewritten(written, sent):
    assert convert(written) == sent


@pytest.mark.parametrize("label", ["#123", "[Bug] a_b | Docs", "~5 min", "**Q3** `plan`", "2024. A year"])
def test_a_links_label_has_no_backslashes(label):
    assert convert(f"[{label}](https://a.example/)") == f"[{label}](https://a.example/)"


@pytest.mark.parametrize(
    ("label", "shown"),
    [
        ("🎉 Launch", "🎉 Launch"),
        ("see https://b.example", "see https://b.example"),
        ("by <@1>", "by <@1>"),
        ("2 * 3", "2 \\* 3"),
        ("a || b", "a \\|\\| b"),
        ("a\\]b", "a]b"),
    ],
)
def test_an_address_follows_a_label_that_cannot_mask_it(label, shown):
    assert convert(f"[{label}](https://a.example/)") == f"{shown} (<https://a.example/>)"


def test_a_link_to_write_to_someone_keeps_their_address():
    assert convert("[Ana](mailto:a@b.example), <c@d.example>") == "Ana (a@b.example), c@d.example"


def test_a_long_paragraph_is_not_cut_inside_a_link():
    links = [f"[issue {number} is about a thing](https://a.example/{number})" for number in range(200)]
    parts = split_text(convert(", ".join(links)), 1665)
    assert [link for link in links if not any(link in part for part in parts)] == []


@pytest.mark.parametrize("text", ["> " * 70 + "deep", BURIED, f"![{BURIED}](a.png)", "[note]: deep"], ids=len)
def test_what_the_parser_would_lose_is_sent_as_written(text):
    assert convert(text) == text
