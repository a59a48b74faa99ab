import re

import pytest

from tests.stages.slack.text import nodes


@pytest.mark.parametrize(
    ("markdown", "shown"),
    [
        ("# Week\nAll *fine*.\n\nNext", "Week\n\nAll fine.\n\nNext"),
        ("- a\n  - b\n- c", "• a\n    • b\n• c"),
        ("3. a\n   - b\n4. c", "3. a\n    • b\n4. c"),
        ("> said\n> - this", "said\n• this"),
        ("```py\nif a < b: print('**')\n```", "if a < b: print('**')"),
        ("| Bug | Count |\n|-|-|\n| login | 12 |", "Bug    Count\n-----  -----\nlogin  12"),
        ("| Bug | See |\n|-|-|\n| login | [it](https://a.example/) |", "• Bug: login · See: <https://a.example/|it>"),
        ("| Bug | Steps |\n|-|-|\n| login | a<br>b |", "• Bug: login · Steps: a\nb"),
        ("https://a.example/pkg/__init__.py", "https://a.example/pkg/__init__.py"),
        ("**注意：**今日は", "注意：今日は"),
        ("<b>hi</b> &amp; 2 \\* 3 <script>x</script>", "<b>hi</b> & 2 * 3 <script>x</script>"),
        ("![chart](https://a.example/c.png) [here](notes.md)", "<https://a.example/c.png|chart> here"),
        ("[only]: https://a.example/", "[only]: https://a.example/"),
        ("-\n-\n\n#\n\n```\n```\nleft", "left"),
    ],
)
async def test_markdown_is_rendered(bot, markdown, shown):
    (seen,) = await bot.send(markdown, markdown=True)
    assert seen.body == shown


async def test_styles_links_and_emoji_are_slacks_own_and_nothing_unfurls(stage, bot):
    (seen,) = await bot.send("**a _b_** ~~c~~ `d` https://a.example/x_y :tada: 10:30:00", markdown=True)
    payload = stage.payload(seen)
    assert [node for node in payload["blocks"][0]["elements"][0]["elements"] if node.get("text") != " "] == [
        {"type": "text", "text": "a ", "style": {"bold": True}},
        {"type": "text", "text": "b", "style": {"bold": True, "italic": True}},
        {"type": "text", "text": "c", "style": {"strike": True}},
        {"type": "text", "text": "d", "style": {"code": True}},
        {"type": "link", "url": "https://a.example/x_y", "text": "https://a.example/x_y"},
        {"type": "emoji", "name": "tada"},
        {"type": "text", "text": " 10:30:00"},
    ]
    assert payload["unfurl_links"] is payload["unfurl_media"] is False


@pytest.mark.parametrize("refused", [False, True])
async def test_markdown_never_pings_whatever_the_post_allows(stage, bot, refused):
    stage.server.spoil("chat.postMessage", "msg_blocks_too_long", times=refused)
    text = f"{stage.tag('other')} @here <!channel> &lt;!everyone&gt; `<!here>` [x](!here) <!subteam^S0TEAM>"
    (seen,) = await bot.send(text, markdown=True, pings=("@here", stage.tag("other")))
    assert seen.pinged == set()
    assert seen.body.startswith("@other @here <!channel>")


@pytest.mark.parametrize(
    "shape",
    ["{}\n\n", "{} ", "- **{}**\n", "1. {}\n", "> {}\n", "    {}\n", "[{}](https://a.example/) ", "| {} | & |\n"],
)
async def test_a_long_result_is_split_in_order_with_the_footer_last(stage, bot, shape):
    words = [f"w{number}🎉" for number in range(900)]
    text = ("| a | b |\n|-|-|\n" if "|" in shape else "") + "".join(map(shape.format, words))
    parts = await bot.send(text, markdown=True, footer="By owner")
    assert len(parts) > 1
    assert re.findall(r"w\d+🎉", "\n".join(seen.body for seen in parts)) == words
    assert [seen for seen in parts if "By owner" in seen.text] == parts[-1:]
    assert all("blocks" in stage.payload(seen) for seen in parts)


async def test_a_deeply_nested_list_keeps_its_words(stage, bot):
    (seen,) = await bot.send("".join(f"{'  ' * depth}- n{depth}\n" for depth in range(20)), markdown=True)
    assert len(re.findall(r"n\d+", seen.body)) == 20
    assert max(node.get("indent", 0) for node in nodes(stage.payload(seen)["blocks"])) == 6


async def test_emphasis_too_deep_to_render_is_sent_as_written(bot):
    text = "*" * 1500 + "a" + "*" * 1500
    (seen,) = await bot.send(text, markdown=True)
    assert seen.body == text


async def test_emoji_side_by_side_are_each_an_emoji(stage, bot):
    (seen,) = await bot.send(":x::tada: :100: a:b:c", markdown=True)
    assert [node["name"] for node in nodes(stage.payload(seen)["blocks"]) if "name" in node] == ["x", "tada", "100"]
