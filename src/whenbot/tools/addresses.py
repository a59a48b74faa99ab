"""Which network addresses may be fetched."""

import re
from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from whenbot.config.errors import SettingError
from whenbot.schedules.hosts import canonical

Address = IPv4Address | IPv6Address

_NAT64 = IPv6Network("64:ff9b::/96")
_UNICAST = IPv6Network("2000::/3")
# What `is_global` lets through in some versions of Python, and the address at which Azure serves each of its machines.
_SPECIAL = tuple(map(ip_network, ("192.0.0.0/24", "192.88.99.0/24", "2001::/23", "3fff::/20", "168.63.129.16")))
_NUMERIC = re.compile(r"(.*\.)?(\d+|0x[0-9a-f]*)\.*")
_NAME = re.compile(r"[\w-]+(\.[\w-]+)*")


def is_public(address: Address) -> bool:
    if isinstance(address, IPv6Address):
        if address in _NAT64:
            return is_public(IPv4Address(address.packed[-4:]))
        if embedded := address.ipv4_mapped or address.sixtofour:
            return is_public(embedded)
        if address not in _UNICAST:
            return False
    return address.is_global and not address.is_multicast and not any(address in one for one in _SPECIAL)


def literal(host: str) -> Address | None:
    """None for a name. ValueError for 2130706433, 0x7f.1 and the like, which a resolver would take for addresses."""
    return ip_address(host) if ":" in host or _NUMERIC.fullmatch(host.lower()) else None


class Guard:
    """Public addresses, and those that the operator listed under `[http] private`."""

    def __init__(self, private: Sequence[str]) -> None:
        self._names: set[str] = set()
        self._networks: list[IPv4Network | IPv6Network] = []
        for entry in private:
            try:
                self._add(entry.strip())
            except ValueError:
                raise SettingError(
                    f"“{entry}” under [http] private in whenbot.toml is not a host, an address or a network. "
                    "Write it like wiki.internal, 10.0.0.5 or 10.0.0.0/24, with no http:// and no port."
                ) from None

    def permits(self, host: str, address: Address) -> bool:
        if isinstance(address, IPv6Address):
            address = address.ipv4_mapped or address
        return is_public(address) or canonical(host) in self._names or any(address in one for one in self._networks)

    def _add(self, entry: str) -> None:
        if "/" in entry or literal(entry):
            # Strict, since 10.0.0.5/8 may mean one machine or sixteen million.
            self._networks.append(ip_network(entry))
        elif _NAME.fullmatch(name := canonical(entry)):
            self._names.add(name)
        else:
            raise ValueError(entry)
