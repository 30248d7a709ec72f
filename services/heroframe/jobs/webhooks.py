"""Announces a job's end, as Standard Webhooks lays down."""

import base64
import json
from datetime import UTC, datetime

import httpx
from standardwebhooks import Webhook as Signer

from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.jobs.steps import Outcome
from heroframe.results import state_name, to_json
from heroframe.v1.records_pb2 import JobRecord
from heroframe.v1.thumbnail_service_pb2 import Webhook
from heroframe.web.network import Networks, guarded_client, parse_url

_TIMEOUT_SECONDS = 15


def check_webhook(webhook: Webhook, allowed: Networks) -> None:
    parse_url(webhook.url, allowed)
    try:
        key = base64.b64decode(webhook.secret.removeprefix("whsec_") + "==")
    except ValueError:
        key = b""
    if len(key) < 16:
        raise invalid('a webhook needs a secret: "whsec_" and at least 16 bytes in base64')


def notify(record: JobRecord, allowed: Networks) -> Outcome:
    job, webhook, now = record.job, record.request.webhook, datetime.now(UTC)
    event = f"{job.id}-{record.sequence}-{record.retries}"
    body = json.dumps(
        {"type": f"job.{state_name(job)}", "timestamp": job.end_time.ToJsonString(), "data": json.loads(to_json(job))}
    )
    headers = {
        "content-type": "application/json",
        "webhook-id": event,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Signer(webhook.secret).sign(event, now, body),
    }
    try:
        with (
            guarded_client(allowed, _TIMEOUT_SECONDS) as client,
            client.stream("POST", webhook.url, content=body, headers=headers) as answer,
        ):
            status = answer.status_code
    except httpx.HTTPError as error:
        raise HeroframeError(
            Reason.WEBHOOK_FAILED, f"the receiver cannot be reached ({type(error).__name__})"
        ) from None
    if not 200 <= status < 300:
        raise HeroframeError(
            Reason.NOT_FOUND if status == 410 else Reason.WEBHOOK_FAILED, f"the receiver answered HTTP {status}"
        )
    return Outcome()
