"""What `heroframe jobs submit` does with files, lists and prefixes, so that a second run repeats nothing."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from heroframe.cli import terminal
from heroframe.errors import HeroframeError, Reason, invalid

if TYPE_CHECKING:
    from heroframe.api.client import Client


def submit_all(client: "Client", sources: Sequence[str], listing: TextIO | None, submission: dict[str, Any]) -> None:
    def start(source: str, version: str | None) -> None:
        """A source with a version is from a list or a prefix, and must not be submitted twice."""
        upload = "://" not in source and os.path.isfile(source)  # noqa: PTH113 - a list's line may be no valid path.
        named = submission["request_id"] or (
            "" if version is None else _request_id(source, version, upload, submission)
        )
        try:
            job = (client.upload if upload else client.submit)(source, **{**submission, "request_id": named})
        except HeroframeError as error:
            if error.reason is Reason.NOT_GRANTED and "://" not in source:
                raise HeroframeError(error.reason, f"no such file here, and {error}") from error
            raise
        if job.state == job.STATE_FAILED and not submission["request_id"]:
            client.retry(job.id, source if "://" in source else "")
        click.echo(job.id)

    def start_all(source: str) -> None:
        if not (source.startswith("s3://") and (source.endswith("/") or source.count("/") == 2)):
            return start(source, None if source in sources else "")
        versions = {movie.url: movie.version for movie in client.movies(source)}
        if not versions:
            raise HeroframeError(Reason.SOURCE_NOT_FOUND, "the prefix holds no movies")
        return terminal.for_each(versions, lambda url: start(url, versions[url]))

    terminal.for_each([*sources, *_lines(listing)], start_all)


def _lines(listing: TextIO | None) -> list[str]:
    try:
        lines = [line.strip().strip('"') for line in listing or ()]
    except UnicodeDecodeError:
        raise invalid("the list is not UTF-8 text; save it as UTF-8") from None
    return [line for line in lines if line and not line.startswith("#")]


def _request_id(source: str, version: str, upload: bool, submission: dict[str, Any]) -> str:
    import hashlib
    import json

    if upload:
        facts = Path(source).stat()
        source, version = str(Path(source).resolve()), f"{facts.st_size}-{facts.st_mtime_ns}"
    # Options that are not set are left out, so that a release that adds one gives the same id.
    given = {name: value for name, value in submission.items() if value}
    return hashlib.sha256(
        json.dumps([_unsigned(source), version, given], sort_keys=True, default=str).encode()
    ).hexdigest()


def _unsigned(source: str) -> str:
    """A URL without the parameters that S3, Google, Azure and CloudFront change at each signing."""
    start, _, query = source.partition("?")
    signing = (
        "x-amz-",
        "x-goog-",
        "awsaccesskeyid=",
        "googleaccessid=",
        "expires=",
        "signature=",
        "policy=",
        "key-pair-id=",
        "sig=",
        "se=",
        "st=",
    )
    return "?".join([start, *(part for part in query.split("&") if not part.lower().startswith(signing))])
