import pytest

from whenbot.tools.skills import skill_tool
from whenbot.tools.tool import ToolError

TRIAGE = (
    "---\nname: triage\ndescription: >\n  Sort new\n  bugs\nlicense: MIT\n---\n\nLabel each bug.\n\n---\nThen rest.\n"
)
BODY = "Label each bug.\n\n---\nThen rest."


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "skills"


def write(folder, path, content):
    (folder / path).parent.mkdir(parents=True, exist_ok=True)
    (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)


def test_without_skills_there_is_no_tool(folder):
    assert skill_tool(folder) is None
    write(folder, "README.md", "Skills go here.")
    write(folder, ".git/SKILL.md", TRIAGE)
    assert skill_tool(folder) is None


def test_the_description_has_only_names_and_descriptions(folder):
    write(folder, "bugs/SKILL.md", TRIAGE)
    write(folder, "plain/skill.md", "No front matter.")
    write(folder, "year/SKILL.md", "---\nName: 2027\ndescription: no\n---\nPlan.")
    assert skill_tool(folder).description.endswith("The skills:\n- triage: Sort new bugs\n- plain\n- 2027: no")


@pytest.mark.parametrize(
    "text",
    [TRIAGE, "\ufeff" + TRIAGE.replace("\n", "\r\n"), "\n" + TRIAGE, TRIAGE.replace(": ", ":\xa0")],
    ids=range(4),
)
async def test_a_skill_gives_its_instructions_and_then_its_files(folder, text):
    write(folder, "bugs/SKILL.md", text)
    write(folder, "bugs/notes/labels.md", "P1, P2")
    write(folder, "bugs/logo.png", b"\x89PNG\0")
    tool = skill_tool(folder)
    assert await tool.call({"name": "Triage"}) == {"instructions": BODY, "files": ["notes/labels.md"]}
    assert await tool.call({"name": "triage", "file": "./notes/labels.md"}) == "P1, P2"


async def test_nothing_outside_the_skill_and_nothing_hidden_is_listed_or_read(folder):
    write(folder, "bugs/SKILL.md", TRIAGE)
    for path in ("other/own.txt", "bugs/.env", "bugs/.git/config"):
        write(folder, path, "private")
    (folder / "bugs/link.txt").symlink_to(folder / "other/own.txt")
    (folder / "bugs/linked").symlink_to(folder / "other")
    tool = skill_tool(folder)
    assert (await tool.call({"name": "triage"}))["files"] == []
    outside = ("../other/own.txt", str(folder / "other/own.txt"), "link.txt", "linked/own.txt")
    for file in (*outside, ".env", ".git/config", "\0"):
        with pytest.raises(ToolError, match="has no text file"):
            await tool.call({"name": "triage", "file": file})
    with pytest.raises(ToolError, match=r"no skill called .* There are triage"):
        await tool.call({"name": "../other"})


def test_a_skills_folder_may_be_a_link_but_not_its_instructions(folder, tmp_path, caplog):
    write(tmp_path, "checkout/SKILL.md", "Do it.")
    (folder / "file").mkdir(parents=True)
    (folder / "file/SKILL.md").symlink_to(tmp_path / "checkout/SKILL.md")
    (folder / "whole").symlink_to(tmp_path / "checkout")
    assert skill_tool(folder).description.endswith("The skills:\n- whole")
    assert "SKILL.md is a link" in caplog.text


async def test_too_large_a_file_is_refused(folder):
    write(folder, "bugs/SKILL.md", TRIAGE)
    write(folder, "bugs/all.csv", "a" * 100_001)
    with pytest.raises(ToolError, match=r"all\.csv is larger than the limit of 100 kB"):
        await skill_tool(folder).call({"name": "triage", "file": "all.csv"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("---\nname: a\ndescription: [Use when\n  x: y: z\n---\nDo it.", "not valid YAML at line 4"),
        ("---\nname: \x1b[1ma\n---\nDo it.", "control character U+001B"),
        ("---\nname: a\nDo it.", "does not end"),
        ("---\nname:a\n---\nDo it.", "must be lines like"),
        ("---\ndescription: [a, b]\n---\nDo it.", "description is not plain text"),
        ("---\nname: a\n---\n", "no instructions"),
        ("Café".encode("utf-16"), "Save it again as UTF-8"),
        (TRIAGE, "in bugs is called triage too"),
    ],
)
def test_a_broken_skill_is_logged_once_and_hides_no_other(folder, caplog, content, cause):
    write(folder, "bugs/SKILL.md", TRIAGE)
    write(folder, "faulty/SKILL.md", content)
    for _ in range(2):
        assert skill_tool(folder).description.endswith("The skills:\n- triage: Sort new bugs")
    [message] = caplog.messages
    assert "faulty is left out" in message
    assert cause in message


async def test_an_edit_shows_in_the_next_run(folder):
    for text in ("First.", "And second."):
        write(folder, "plan/SKILL.md", text)
        assert (await skill_tool(folder).call({"name": "plan"}))["instructions"] == text
