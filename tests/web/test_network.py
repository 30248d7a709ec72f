from ipaddress import IPv6Address, ip_address, ip_network

import pytest
from hypothesis import given
from hypothesis import strategies as st

from heroframe import Reason
from heroframe.media.source import shown
from heroframe.web import network
from tests.clips import reason_of
from tests.mocks import web_server

INSIDE = [
    "127.0.0.0/8",
    "10.0.0.0/8",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "169.254.0.0/16",
    "100.64.0.0/10",
    "0.0.0.0/8",
    "224.0.0.0/4",
]


@given(st.sampled_from(INSIDE).flatmap(lambda net: st.ip_addresses(network=net)))
def test_no_spelling_of_an_inside_address_is_allowed(address):
    number = int(address)
    spellings = [
        address,
        IPv6Address(number),
        *(ip_address(f"{prefix}{address}") for prefix in ("::ffff:", "64:ff9b::")),
    ]
    assert not any(network.is_allowed(one, []) for one in [*spellings, IPv6Address(0x2002 << 112 | number << 80)])
    assert network.is_allowed(address, [ip_network(address)])


@pytest.mark.parametrize(
    ("address", "allowed"),
    [
        ("::1", False),
        ("fe80::1", False),
        ("fd00::1", False),
        ("ff02::1", False),
        ("93.184.215.14", True),
        ("2606:2800::1", True),
    ],
)
def test_only_public_addresses_are_allowed(address, allowed):
    assert network.is_allowed(ip_address(address), []) is allowed


@pytest.mark.parametrize("url", ["file:///etc/passwd", "ftp://host/a", "http://", "http://host:99999/a", "concat:a|b"])
def test_only_http_urls_are_taken(url):
    assert reason_of(network.parse_url, url, []) is Reason.INVALID_OPTION


def test_a_name_is_resolved_once_and_the_checked_address_is_the_one_used(monkeypatch):
    answers = iter([["127.0.0.1"], ["127.0.0.2"], ["127.0.0.1", "127.0.0.2"]])
    monkeypatch.setattr(network, "resolve", lambda host: next(answers))
    with web_server() as web, network.guarded_client([ip_network("127.0.0.1")], 5) as client:
        url = f"http://movies.invalid:{web.server_port}/ranges/a"
        assert client.get(url).status_code == 404
        assert [reason_of(client.get, url) for _ in range(2)] == [Reason.ADDRESS_NOT_ALLOWED] * 2
    assert len(web.requests) == 1


def test_a_url_is_shown_without_its_secrets():
    assert shown("https://me:pw@host/a.mp4?sig=1#t") == "https://host/a.mp4"
