"""What every gRPC channel shares."""

from heroframe.limits import MAX_REQUEST_BYTES

CHUNK_BYTES = 1 << 20
CHANNEL_OPTIONS = [
    ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
    # The default waits up to two minutes before it tries a restarted server.
    ("grpc.initial_reconnect_backoff_ms", 200),
    ("grpc.max_reconnect_backoff_ms", 2000),
    ("grpc.dns_min_time_between_resolutions_ms", 2000),
    # Notices a peer that froze or vanished in the middle of a call.
    ("grpc.keepalive_time_ms", 15_000),
    ("grpc.keepalive_timeout_ms", 15_000),
    ("grpc.http2.ping_timeout_ms", 15_000),
    ("grpc.http2.max_pings_without_data", 0),
    ("grpc.lb_policy_name", "round_robin"),
]
# Between roles. A host's `http_proxy` would otherwise get their pictures and their key.
DIRECT_OPTIONS = [*CHANNEL_OPTIONS, ("grpc.enable_http_proxy", 0)]


def bearer(key: str | None) -> tuple[tuple[str, str], ...]:
    return (("authorization", f"Bearer {key}"),) if key else ()
