"""HTTP to addresses that tenants or manifests name, which must not lead into the operator's own network."""

import socket
import ssl
from collections.abc import Sequence
from functools import cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

import httpx

from heroframe.errors import HeroframeError, Reason, invalid

Networks = Sequence[IPv4Network | IPv6Network]
_NAT64 = IPv6Network("64:ff9b::/96")
_GLOBAL_UNICAST = IPv6Network("2000::/3")
# Public by the registries, and yet a cloud's own service address, or the range that holds one.
_NEVER_PUBLIC = (IPv4Network("168.63.129.16/32"), IPv4Network("192.0.0.0/24"))


def is_allowed(address: IPv4Address | IPv6Address, allowed: Networks) -> bool:
    """Whether the address is public, or in a network that the operator has allowed."""
    if any(address in network for network in allowed):
        return True
    if isinstance(address, IPv4Address):
        return address.is_global and not address.is_multicast and not any(address in net for net in _NEVER_PUBLIC)
    inner = (
        address.ipv4_mapped
        or address.sixtofour
        or (IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None)
    )
    return is_allowed(inner, allowed) if inner else address.is_global and address in _GLOBAL_UNICAST


def parse_url(text: str, allowed: Networks) -> httpx.URL:
    """Refuses at once what can be refused without a look-up."""
    try:
        url = httpx.URL(text)
    except httpx.InvalidURL:
        url = httpx.URL()
    if url.scheme not in ("http", "https") or not url.host or (url.port or 0) > 65535:
        raise invalid("the URL is not a valid http:// or https:// URL")
    try:
        _check(url.host, [str(ip_address(url.host))], allowed)
    except ValueError:
        return url
    return url


def own_networks(text: str) -> Networks:
    """The addresses of this URL's own host."""
    try:
        return [ip_network(address) for address in resolve(httpx.URL(text).raw_host.decode())]
    except (httpx.InvalidURL, httpx.ConnectError, ValueError):  # The request itself will say what is wrong.
        return []


def _check(host: str, addresses: list[str], allowed: Networks) -> None:
    if not all(is_allowed(ip_address(address), allowed) for address in addresses):
        message = f"{host} is not a public address; a platform's operator can allow it in HEROFRAME_ALLOW_NETWORKS"
        raise HeroframeError(Reason.ADDRESS_NOT_ALLOWED, message)


def resolve(host: str) -> list[str]:
    try:
        return list(
            dict.fromkeys(str(found[4][0]) for found in socket.getaddrinfo(host, None, type=socket.SOCK_STREAM))
        )
    except (OSError, UnicodeError) as error:
        raise httpx.ConnectError("the name does not resolve") from error


class _Guarded(httpx.BaseTransport):
    """Connects to the very address that it checked, so a name cannot resolve to another meanwhile."""

    def __init__(self, allowed: Networks) -> None:
        self._allowed = allowed
        # One pool for each name: two names at one address must not share a connection that one certificate opened.
        self._pools: dict[str, httpx.HTTPTransport] = {}

    def close(self) -> None:
        for pool in self._pools.values():
            pool.close()

    def handle_request(self, request: httpx.Request) -> httpx.Response:
        host = request.url.raw_host.decode()
        addresses = resolve(host)
        _check(host, addresses, self._allowed)
        pool = self._pools.setdefault(host, httpx.HTTPTransport(verify=_trust()))
        for address in addresses:
            pinned = httpx.Request(
                request.method,
                request.url.copy_with(host=address),
                headers=request.headers,
                stream=request.stream,
                extensions={**request.extensions, "sni_hostname": host},
            )
            try:
                return pool.handle_request(pinned)
            except (httpx.ConnectError, httpx.ConnectTimeout):
                if address == addresses[-1]:
                    raise
        raise httpx.ConnectError("the name has no address")


@cache
def _trust() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def guarded_client(allowed: Networks, timeout_seconds: float) -> httpx.Client:
    """Every request passes the address rule, each hop of a redirect included."""
    headers = {"user-agent": "heroframe", "accept-encoding": "identity"}
    return httpx.Client(
        transport=_Guarded(allowed), timeout=timeout_seconds, headers=headers, max_redirects=5, trust_env=False
    )
