"""The platform's settings, from `HEROFRAME_*`."""

import difflib
import json
import os
from ipaddress import ip_network
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyNetwork,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict, SettingsError

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_DOWNLOAD_BYTES

PREFIX = "HEROFRAME_"
DEFAULT_TENANT = "default"
Port = Annotated[int, Field(ge=1, le=65535)]


def _listed(value: Any) -> Any:
    """A JSON array, or items between commas."""
    if not isinstance(value, str):
        return value
    return json.loads(value) if value.startswith("[") else [item.strip() for item in value.split(",") if item.strip()]


def _sendable(key: SecretStr) -> SecretStr:
    text = key.get_secret_value()
    if not (text.isascii() and text.isprintable() and text == text.strip()):
        raise ValueError("a key must be printable ASCII, with no line break, and no space at either end")
    return key


Key = Annotated[SecretStr, Field(min_length=16), AfterValidator(_sendable)]


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class Bucket(_Strict):
    """Without keys, the machine's own role is used."""

    endpoint: Annotated[str, Field(pattern=r"^https?://")] | None = None
    region: str | None = None
    access_key_id: str | None = None
    secret_access_key: SecretStr | None = None


class Tenant(_Strict):
    keys: list[Key] = []
    buckets: list[str] = []
    media_roots: list[Path] = []


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True)

    host: str = "127.0.0.1"
    port: Port = 50051
    http_port: Port = 8080
    metrics_host: str = "127.0.0.1"
    metrics_port: Port = 9090
    public_url: Annotated[str, Field(pattern=r"^https?://")] | None = None
    tls_cert: Path | None = None
    tls_key: Path | None = None

    api_key: Key | None = None
    tenants: dict[Annotated[str, Field(pattern=r"^[\w.-]+$")], Tenant] = {}
    service_key: Key | None = None
    buckets: dict[str, Bucket] = {}
    media_roots: Annotated[list[Path], NoDecode, BeforeValidator(_listed)] = []
    allow_networks: Annotated[list[IPvAnyNetwork], NoDecode] = []

    data_dir: Path = Field(default_factory=lambda: user_data_path("heroframe"))
    redis_url: SecretStr | None = None
    store_url: Annotated[str, Field(pattern=r"^s3://[^/]+")] | None = None
    store_endpoint: Annotated[str, Field(pattern=r"^https?://")] | None = None
    store_region: str | None = None
    store_access_key_id: str | None = None
    store_secret_access_key: SecretStr | None = None
    extractor_address: str = "127.0.0.1:50052"
    scorer_address: str = "127.0.0.1:50053"
    fuser_address: str = "127.0.0.1:50054"

    device: Literal["auto", "cpu", "cuda"] = "auto"
    bundles_dir: Path | None = None
    workers: PositiveInt | None = None

    result_seconds: PositiveFloat = 7 * 86400
    url_seconds: PositiveFloat = 3600
    lease_seconds: Annotated[float, Field(ge=2)] = 10
    stall_seconds: PositiveFloat = 60
    source_timeout_seconds: PositiveFloat = 20
    outage_seconds: PositiveFloat = 1800
    drain_seconds: PositiveFloat = 20
    max_attempts: PositiveInt = 5
    max_backlog: PositiveInt = 100_000
    max_upload_bytes: PositiveInt = MAX_DOWNLOAD_BYTES
    max_requests_per_second: PositiveInt = 5000

    @field_validator("redis_url")
    @classmethod
    def _is_redis(cls, url: SecretStr | None) -> SecretStr | None:
        if url and urlsplit(url.get_secret_value()).scheme not in ("redis", "rediss"):
            raise ValueError("it must start with redis:// or rediss://")
        return url

    @field_validator("tls_cert", "tls_key", "bundles_dir")
    @classmethod
    def _exists(cls, path: Path | None) -> Path | None:
        if path and not path.exists():
            raise ValueError(f"{path} does not exist")
        return path

    @field_validator("allow_networks", mode="before")
    @classmethod
    def _whole_networks(cls, value: Any) -> Any:
        return [ip_network(item, strict=False) for item in _listed(value)]

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if bool(self.tls_cert) != bool(self.tls_key):
            raise ValueError(f"{PREFIX}TLS_CERT and {PREFIX}TLS_KEY must be set together")
        if self.store_url and urlsplit(self.store_url).netloc in self.buckets:
            raise ValueError(f"{PREFIX}BUCKETS names the platform's own store, which no tenant may reach")
        for name, tenant in self.tenants.items():
            if unknown := set(tenant.buckets) - self.buckets.keys():
                raise ValueError(
                    f"{PREFIX}TENANTS grants {name} the bucket {min(unknown)}, which {PREFIX}BUCKETS lacks"
                )
        keys = [key.get_secret_value() for tenant in self.all_tenants().values() for key in tenant.keys]
        if len(set(keys)) < len(keys):
            raise ValueError(f"{PREFIX}TENANTS uses one key twice")
        return self

    def all_tenants(self) -> dict[str, Tenant]:
        """`default` has the API key, and every bucket and media root."""
        keys = [self.api_key] if self.api_key else []
        return {
            DEFAULT_TENANT: Tenant(keys=keys, buckets=list(self.buckets), media_roots=self.media_roots),
            **self.tenants,
        }

    def redis(self) -> str:
        if not self.redis_url:
            raise HeroframeError(Reason.INVALID_SETTING, f"{PREFIX}REDIS_URL must be set to run one role")
        return self.redis_url.get_secret_value()


def read_settings(**given: Any) -> Settings:
    """`given` overrides the environment. No error shows a value, since it may be a secret."""
    known = [name.upper() for name in Settings.model_fields]
    for name in (name.removeprefix(PREFIX) for name in os.environ if name.startswith(PREFIX)):
        if name not in known and (meant := difflib.get_close_matches(name, known, 1, 0.85)):
            raise HeroframeError(
                Reason.INVALID_SETTING, f"{PREFIX}{name} is not a setting; is {PREFIX}{meant[0]} meant?"
            )
    try:
        return Settings(**{name: value for name, value in given.items() if value is not None})
    except SettingsError as error:
        name = next(name for name in known if f'"{name.lower()}"' in str(error))
        raise HeroframeError(Reason.INVALID_SETTING, f"{PREFIX}{name} is not valid JSON") from None
    except ValidationError as error:
        first = error.errors()[0]
        where, why = [str(part) for part in first["loc"]], first["msg"].removeprefix("Value error, ")
        named = f"{'.'.join([PREFIX + where[0].upper(), *where[1:]])}: " if where else ""
        raise HeroframeError(Reason.INVALID_SETTING, named + why) from None
