"""Values only: nothing here opens a socket."""

from ipaddress import ip_address

import pytest

from whenbot.config.errors import SettingError
from whenbot.tools.addresses import Guard, is_public, literal
from whenbot.tools.http import Web

NOT_PUBLIC = """
    0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 100.100.100.200 127.0.0.1 127.9.9.9 168.63.129.16 169.254.169.254 172.16.0.1
    192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
    :: ::1 fe80::1 fe80::1%eth0 fec0::1 fd00:ec2::254 ff02::1 ff0e::1 2001:db8::1 3fff::1 100::1 2001::1
    ::ffff:127.0.0.1 ::ffff:100.64.0.1 ::ffff:0:10.0.0.1 ::10.0.0.1 64:ff9b::169.254.169.254 64:ff9b::0.0.0.0
    64:ff9b:1::1 2002:7f00:1:: 2002:a00:1::1 2002::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_off_the_public_internet_is_refused(address):
    assert not Guard([]).permits("example.com", ip_address(address))


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "2606:4700::1", "::ffff:8.8.8.8", "64:ff9b::8.8.8.8"])
def test_a_public_address_is_public_in_any_form(address):
    assert is_public(ip_address(address))


@pytest.mark.parametrize("host", ["2130706433", "127.1", "0x7f.0.0.1", "0X7F000001", "0177.0.0.1", "127.0.0.1.", "0"])
def test_an_odd_spelling_is_neither_an_address_nor_a_name(host):
    with pytest.raises(ValueError, match=r"address|permitted"):
        literal(host)


@pytest.mark.parametrize(
    ("host", "address", "permitted"),
    [
        ("wiki.internal", "172.16.0.1", True),
        ("www.wiki.internal", "172.16.0.1", False),
        ("example.com", "10.0.0.200", True),
        ("example.com", "::ffff:10.0.0.200", True),
        ("example.com", "10.0.1.1", False),
        ("example.com", "192.168.1.5", True),
        ("example.com", "192.168.1.6", False),
        ("example.com", "fd00::5", True),
    ],
)
def test_the_operator_opens_only_what_is_listed(host, address, permitted):
    guard = Guard(["Wiki.Internal", "10.0.0.0/24", " 192.168.1.5", "fd00::/64"])
    assert guard.permits(host, ip_address(address)) is permitted


@pytest.mark.parametrize(
    "entry", ["", "*", "*.lan", "http://wiki", "wiki:8080", "10.0.0.0/33", "10.0.0.5/8", "10.0.0", "10.0.0.256", "a b"]
)
def test_a_malformed_private_entry_is_a_setting_error(entry):
    with pytest.raises(SettingError, match=r"under \[http\] private .* like wiki.internal"):
        Web([entry])
