import pytest
from pydantic import SecretStr

from heroframe import HeroframeError, Reason
from heroframe.api.doors import Door


def test_a_tenant_past_its_rate_is_told_to_wait_and_others_are_not(monkeypatch):
    monkeypatch.setattr("heroframe.api.doors.time.monotonic", lambda: now)
    door, now = Door({"a": [SecretStr("one")], "b": [SecretStr("two")]}, per_second=5), 100.0
    assert [door.admit("Bearer one") for _ in range(5)] == ["a"] * 5
    with pytest.raises(HeroframeError) as caught:
        door.admit("Bearer one")
    assert (caught.value.reason, caught.value.retry_seconds) == (Reason.RATE_LIMITED, 1)
    assert door.admit("bearer two") == "b"
    now += 1
    assert door.admit("Bearer one") == "a"
