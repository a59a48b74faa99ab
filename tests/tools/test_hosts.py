import pytest

from whenbot.schedules.hosts import covers, hosts_in


@pytest.mark.parametrize(
    ("text", "hosts"),
    [
        ("read https://Example.COM:8443/a?b=c, then stop", "example.com"),
        ("see https://example.com.", "example.com"),
        ("(https://example.com), 'https://b.org'; _https://c.org_ *https://d.org*!", "example.com b.org c.org d.org"),
        ("<https://example.com/a|other.org> and <https://b.org>", "example.com b.org"),
        ("<http://python.org|python.org>", "python.org"),
        ("[other.org](https://example.com/a) `https://b.org/x` `c.org`", "example.com b.org c.org"),
        ("https://a.com/x,https://b.com,c.org", "a.com b.com c.org"),
        ("https://a.com/go?to=https://b.com&c=d.org", "a.com"),
        ("https://good.com:pw@other.com/", "other.com"),
        ("python.org and www.bbc.co.uk/news, then Python.org again?", "python.org www.bbc.co.uk"),
        (
            "heise.de, claude.ai, _lwn.net_, BBC.COM and example.com:8080/x",
            "heise.de claude.ai lwn.net bbc.com example.com",
        ),
        ("www.corriere.it, t.me/news, data.gov.in, my.shop/sale", "www.corriere.it t.me data.gov.in my.shop"),
        ("https://docs.rs and https://setup.py", "docs.rs setup.py"),
        ("münchen.de https://straße.de пример.рф", "xn--mnchen-3ya.de xn--strae-oqa.de xn--e1afmkfd.xn--p1ai"),
        ("http://localhost:3000 http://10.0.0.5/a http://[FD00:0::1]:80/", "localhost 10.0.0.5 fd00::1"),
    ],
)
def test_hosts_are_found_as_people_write_them(text, hosts):
    assert hosts_in(text) == tuple(hosts.split())


@pytest.mark.parametrize(
    "text",
    [
        "write to ann@example.com, bob.co@mail.example.org or <mailto:c@example.com|c@example.com>",
        "version 3.11.7, v1.2, 1.2.3.4, at 9.30am or 9.am, e.g. this, i.e. that, in the U.S. etc.",
        "when done.Then post.It is late.in short.so be it.Now",
        "setup.py README.md README.MD run.sh node.js main.rs main.tf a.zip lib.so setup.py/setup.cfg",
        "<http://setup.py|setup.py> <http://README.md|README.md> <http://readme.md|README.md>",
        "src/notes.org, C:\\notes.org, my_notes.org, example.com.txt",
        "ASP.NET, user.name, user.id, logger.info(x)",
        "ftp://example.com and https:// alone",
    ],
)
def test_what_only_looks_like_a_host_is_not_one(text):
    assert hosts_in(text) == ()


@pytest.mark.timeout(10)
@pytest.mark.parametrize("piece", ["a", "a.", "a-", "a--", "a_", "[", "<a:", "a@", "http://"])
def test_a_long_text_is_read_in_good_time(piece):
    assert hosts_in(piece * 20_000 + " python.org")[-1] == "python.org"


@pytest.mark.parametrize(
    ("allowed", "host", "covered"),
    [
        ("example.com", "EXAMPLE.com.", True),
        ("example.com", "www.example.com", True),
        ("www.Example.com", "example.com", True),
        ("example.com", "api.example.com", False),
        ("example.com", "example.com.other.org", False),
        ("*.example.com", "a.b.example.com", True),
        ("*.example.com", "example.com", True),
        ("*.example.com", "badexample.com", False),
        ("*.münchen.de", "a.xn--mnchen-3ya.de", True),
        ("com", "www.com", False),
        ("FD00:0::1", "fd00::1", True),
        ("*", "anything.org", True),
        ("*", "", False),
    ],
)
def test_a_pattern_covers_only_its_own_hosts(allowed, host, covered):
    assert covers(["unrelated.net", allowed], host) is covered
