"""Bundles by version. The gateway publishes each to the store, so a job keeps its own through an upgrade."""

from functools import lru_cache

from heroframe.errors import HeroframeError, Reason
from heroframe.jobs.store import Store
from heroframe.runtime.bundle import Bundle
from heroframe.v1.records_pb2 import StoredBundle


class Bundles:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.default = Bundle.load()
        self._fetch = lru_cache(16)(self._from_store)
        self._published: set[str] = set()

    def __getitem__(self, version: str) -> Bundle:
        return self.default if version in ("", self.default.version) else self._fetch(_key(version))

    def publish(self, bundle: Bundle) -> None:
        if bundle.version not in self._published:
            self._store.put(_key(bundle.version), StoredBundle(files=bundle.files).SerializeToString())
            self._published.add(bundle.version)

    def _from_store(self, key: str) -> Bundle:
        try:
            files = StoredBundle.FromString(self._store.get(key)).files
            return Bundle.read(files.__getitem__)
        except HeroframeError as error:
            if not isinstance(error.__cause__, FileNotFoundError):
                raise
            raise HeroframeError(Reason.MODEL_UNAVAILABLE, "no bundle of that version has been published") from error
        except ValueError as error:
            raise HeroframeError(Reason.MODEL_UNAVAILABLE, f"cannot use the job's bundle: {error}") from error


def _key(version: str) -> str:
    return f"bundles/{version.encode().hex()[-200:]}"
