import logging

import pytest

from heroframe import HeroframeError
from heroframe.jobs.logs import log_as_json
from heroframe.jobs.settings import read_settings


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("PORT", "hush"),
        ("API_KEY", "hush"),
        ("TENANTS", "{hush"),
        ("TENANTS", '{"a": {"keys": ["hush"]}}'),
        ("TENANTS", '{"a": {"buckets": ["unlisted"]}}'),
        ("BUCKETS", '{"own": {"secret_access_key": "hush"}}'),
        ("REDIS_URL", "http://:hush@host"),
        ("ALLOW_NETWORKS", "10.0.0.0/99"),
        ("TLS_CERT", __file__),
        ("MAX_BACKLOGS", "5"),
    ],
)
def test_a_bad_setting_is_named_and_its_value_is_not_shown(monkeypatch, name, value):
    monkeypatch.setenv("HEROFRAME_STORE_URL", "s3://own/prefix")
    monkeypatch.setenv(f"HEROFRAME_{name}", value)
    with pytest.raises(HeroframeError, match=f"HEROFRAME_{name}") as caught:
        read_settings()
    assert "hush" not in caught.value.message


def test_a_librarys_log_line_loses_its_secrets(capsys, monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    log_as_json()
    logging.getLogger("library").error("cannot reach redis://:hush@host/0 or https://cdn/a.mp4?Signature=hush")
    assert "cannot reach redis://host/0 or https://cdn/a.mp4" in capsys.readouterr().err
