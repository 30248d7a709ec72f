"""`heroframe health`."""

import click

from heroframe.errors import HeroframeError, Reason


@click.command("health")
@click.argument("address", default="127.0.0.1:50051")
def command(address: str) -> None:
    """Exit with 0 if a server is serving. ADDRESS is its gRPC HOST:PORT, or the gateway's http://HOST:PORT/health."""
    import asyncio

    from heroframe.api.health import is_healthy

    if not asyncio.run(is_healthy(address)):
        raise HeroframeError(Reason.SERVICE_UNAVAILABLE, f"{address} is not serving")
