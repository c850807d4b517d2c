"""Who a request is from, as far as a rate limit can tell."""

import ipaddress
from typing import NamedTuple

from django.conf import settings
from django.http import HttpRequest
from python_ipware import IpWare


class Client(NamedTuple):
    # What the connection or one of our own proxies says. It cannot be forged.
    address: str
    # Whom a proxy that we were not told of says that it speaks for. Anyone can write this.
    forwarded_for: str | None = None


def client_of(request: HttpRequest) -> Client:
    if proxies := settings.ARCHIVE_PROXIES:
        # The last proxy is not in the header: it made the request.
        ipware = IpWare(("HTTP_X_FORWARDED_FOR", "REMOTE_ADDR"), proxy_count=proxies - 1)
        return Client(_name(ipware.get_client_ip(request.META, strict=False)[0]))
    peer, _ = IpWare(("REMOTE_ADDR",)).get_client_ip(request.META)
    if not (chain := request.headers.get("X-Forwarded-For")):
        return Client(_name(peer))
    # A proxy appends. Whatever the client wrote before that must not spoil it.
    last, _ = IpWare(("last",)).get_client_ip({"last": chain.rpartition(",")[2].strip()})
    return Client(_name(peer), _name(last))


def _name(address: ipaddress.IPv4Address | ipaddress.IPv6Address | None) -> str:
    """An IPv6 client has a whole /64."""
    if isinstance(address, ipaddress.IPv6Address):
        return str(ipaddress.ip_network((int(address), 64), strict=False))
    return str(address or "unknown")
