"""The address at which a phone on the same network reaches this machine."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network

from ifaddr import Adapter

from snapfind.errors import ConflictError

# RFC 1918, the likeliest for a home or an office first. A public address is never chosen unasked.
_PRIVATE = [IPv4Network(net) for net in ("192.168.0.0/16", "10.0.0.0/8", "172.16.0.0/12")]
# How the adapters of containers, virtual machines and VPNs are named.
_VIRTUAL = ("docker", "br-", "bridge", "veth", "virbr", "vm", "vbox", "virtualbox", "hyper-v")
_TUNNELS = ("tun", "tap", "utun", "wg", "zt")


def local_address(adapters: Iterable[Adapter]) -> IPv4Address:
    addresses = [
        IPv4Address(own.ip)
        for adapter in adapters
        if not adapter.nice_name.lower().startswith(_VIRTUAL + _TUNNELS)
        for own in adapter.ips
        if own.is_IPv4
    ]
    for network in _PRIVATE:
        for address in addresses:
            if address in network:
                return address
    raise ConflictError(
        "this machine is on no local network; join the phone's Wi-Fi, or give its address as --host"
    )
