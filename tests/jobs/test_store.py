import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from heroframe import HeroframeError, Reason
from heroframe.jobs.queues import celery_app
from heroframe.jobs.settings import Bucket, Settings
from heroframe.jobs.store import open_bucket, source_errors


@contextmanager
def bucket_that_answers(status, code):
    """The bucket, and the headers of each request to it."""
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            seen.append({name.lower(): value for name, value in self.headers.items()})
            self.send_response(status)
            self.end_headers()
            self.wfile.write(f"<Error><Code>{code}</Code></Error>".encode())

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        own = Bucket(endpoint=f"http://127.0.0.1:{server.server_port}", access_key_id="own", secret_access_key="secret")
        yield open_bucket("masters", own), seen
        server.shutdown()


@pytest.mark.parametrize(
    ("status", "code", "cause"),
    [
        (301, "PermanentRedirect", "region"),
        (400, "AuthorizationHeaderMalformed", "region"),
        (403, "InvalidObjectState", "archived"),
        (403, "AccessDenied", "credentials"),
    ],
)
def test_a_lasting_error_is_named_and_the_hosts_token_stays_at_home(monkeypatch, status, code, cause):
    monkeypatch.setenv("AWS_SESSION_TOKEN", "the-hosts")
    with (
        bucket_that_answers(status, code) as (bucket, seen),
        pytest.raises(HeroframeError, match=cause) as caught,
        source_errors("masters"),
    ):
        bucket.get("film.mp4")
    assert caught.value.reason is Reason.SOURCE_DENIED
    assert "Credential=own/" in seen[0]["authorization"]
    assert "the-hosts" not in str(seen)


def test_the_broker_checks_a_certificate():
    connection = celery_app(Settings(redis_url="rediss://127.0.0.1:1/0")).connection_for_write()
    assert connection.ssl["ssl_cert_reqs"].name == "CERT_REQUIRED"
