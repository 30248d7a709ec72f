"""Who is calling, and whether they may call so often."""

import hashlib
import time
from collections.abc import Mapping, Sequence
from ipaddress import ip_address

from pydantic import SecretStr

from heroframe.errors import HeroframeError, Reason
from heroframe.jobs.settings import DEFAULT_TENANT, PREFIX, Settings


class Door:
    """With no keys at all, which only loopback allows, every caller is the default tenant."""

    def __init__(self, keys: Mapping[str, Sequence[SecretStr]], per_second: float = float("inf")) -> None:
        # Looked up by digest, so that timing tells nothing of a key.
        self._tenants = {_digest(key.get_secret_value()): tenant for tenant, own in keys.items() for key in own}
        self._per_second = per_second
        self._busy_until: dict[str, float] = {}

    @property
    def locked(self) -> bool:
        return bool(self._tenants)

    def admit(self, authorization: str) -> str:
        """The caller's tenant."""
        scheme, _, key = authorization.partition(" ")
        tenant = (
            self._tenants.get(_digest(key) if scheme.lower() == "bearer" else b"") if self.locked else DEFAULT_TENANT
        )
        if tenant is None:
            raise HeroframeError(
                Reason.UNAUTHENTICATED, 'the key is missing or unknown; send "authorization: Bearer KEY"'
            )
        # Each call books its share of a second; a tenant may book one second ahead.
        now = time.monotonic()
        booked = max(self._busy_until.get(tenant, now), now) + 1 / self._per_second
        if booked > now + 1.001:
            raise HeroframeError(
                Reason.RATE_LIMITED, f"over the limit of {self._per_second} requests a second", retry_seconds=1
            )
        self._busy_until[tenant] = booked
        return tenant


def gateway_door(settings: Settings) -> Door:
    door = Door(
        {name: tenant.keys for name, tenant in settings.all_tenants().items()}, settings.max_requests_per_second
    )
    return _required(door, settings.host, f"{PREFIX}API_KEY or {PREFIX}TENANTS")


def stage_door(settings: Settings) -> Door:
    return _required(
        Door({"platform": [settings.service_key] if settings.service_key else []}),
        settings.host,
        f"{PREFIX}SERVICE_KEY",
    )


def _required(door: Door, host: str, names: str) -> Door:
    try:
        loopback = ip_address(host).is_loopback
    except ValueError:
        loopback = host == "localhost"
    if not door.locked and not loopback:
        raise HeroframeError(Reason.INVALID_SETTING, f"{PREFIX}HOST is not loopback, so {names} must be set")
    return door


def _digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
