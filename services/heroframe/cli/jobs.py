"""`heroframe jobs`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import click

from heroframe.cli import flags, terminal
from heroframe.cli.pick import show
from heroframe.cli.submitting import submit_all

if TYPE_CHECKING:
    from heroframe.api.client import Client
    from heroframe.v1.thumbnail_service_pb2 import Destination, Job, Webhook


@click.group("jobs")
def command() -> None:
    """Submit and follow jobs on a platform. The API key comes from HEROFRAME_API_KEY."""


def _connect(context: click.Context, _: click.Parameter, address: str) -> "Client":
    from heroframe.api.client import Client

    return context.with_resource(Client(address))


def _labels(context: click.Context, _: click.Parameter, pairs: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in pair for pair in pairs):
        raise click.BadParameter("use KEY=VALUE")
    return dict(pair.split("=", 1) for pair in pairs)


def _subcommand(name: str) -> Callable[[Callable[..., None]], click.Command]:
    server = click.option(
        "--server",
        "client",
        metavar="HOST:PORT",
        envvar="HEROFRAME_SERVER",
        default="127.0.0.1:50051",
        callback=_connect,
        help=flags.SERVER_HELP,
    )
    return lambda function: command.command(name)(server(function))


_label_option = click.option(
    "--label", "labels", metavar="KEY=VALUE", multiple=True, callback=_labels, help="May be repeated."
)


def _destination(context: click.Context, _: click.Parameter, url: str | None) -> "Destination | None":
    from heroframe.jobs.grants import split_s3
    from heroframe.v1.thumbnail_service_pb2 import Destination

    bucket, prefix = split_s3(url or "")
    return Destination(bucket=bucket, prefix=prefix) if url else None


def _webhook(context: click.Context, _: click.Parameter, url: str | None) -> "Webhook | None":
    from heroframe.v1.thumbnail_service_pb2 import Webhook

    return Webhook(url=url, secret=os.environ.get("HEROFRAME_WEBHOOK_SECRET", "")) if url else None


_delivery_options = flags.together(
    click.option(
        "--destination", metavar="s3://BUCKET/PREFIX", callback=_destination, help="Put the files there for good."
    ),
    click.option(
        "--webhook",
        metavar="URL",
        callback=_webhook,
        help="Announce the end there, signed with HEROFRAME_WEBHOOK_SECRET.",
    ),
)
_url_option = click.option("--url", default="", help="A fresh URL, if the signed one has expired.")


@_subcommand("submit")
@click.argument("sources", metavar="SOURCE...", nargs=-1)
@click.option(
    "--list",
    "listing",
    type=click.File(encoding="utf-8-sig"),
    metavar="FILE",
    help="More sources, one a line; - is stdin.",
)
@flags.picking
@click.option("--task", type=click.Choice(["frames", "shots"]), default="frames", help="What to rank.")
@click.option("--bulk", is_flag=True, help="Yield to normal jobs. A prefix or a list should.")
@click.option("--external-id", default="", help="Your own name for the movie.")
@_label_option
@click.option("--request-id", default="", help="Names the submission, in place of its source and options.")
@click.option("--bundle", default="", help="An installed bundle.")
@_delivery_options
def submit(
    client: "Client",
    sources: tuple[str, ...],
    listing: TextIO | None,
    **submission: Any,
) -> None:
    """Start a job for each source, and print its id.

    A source is a file to upload, a URL, an S3 prefix that ends in /, or a path under a media root.
    A second run on a prefix or a list adds no duplicates, and retries the jobs that failed.
    """
    if not sources and not listing:
        raise click.UsageError("give a SOURCE or --list")

    submit_all(client, sources, listing, submission)


@_subcommand("list")
@click.option("--state", type=click.Choice(["queued", "running", "succeeded", "failed", "cancelled"]))
@click.option("--external-id", default="")
@_label_option
@flags.as_json
def list_jobs(client: "Client", state: str | None, external_id: str, labels: dict[str, str], as_json: bool) -> None:
    """List jobs, newest first."""
    for job in client.jobs(state=state or "", external_id=external_id, labels=labels):
        _print(job, as_json)


@_subcommand("show")
@click.argument("job_id", metavar="ID")
@flags.as_json
def show_job(client: "Client", job_id: str, as_json: bool) -> None:
    """Show a job; with --json, its result and signed URLs too."""
    _print(client.get(job_id), as_json)


@_subcommand("wait")
@click.argument("job_id", metavar="ID")
@click.option("-o", "--output", type=flags.PATH, metavar="DIR", help="Also write the movie's folder here.")
@flags.as_json
def wait(client: "Client", job_id: str, output: Path | None, as_json: bool) -> None:
    """Wait for a job, and print its result."""
    with terminal.progress_bar(job_id[:8]) as progress:
        result = client.wait(job_id, progress)
    show(client.download(job_id, output) if output else result, output, as_json)


@_subcommand("retry")
@click.argument("job_id", metavar="ID")
@_url_option
def retry(client: "Client", job_id: str, url: str) -> None:
    """Run a failed or cancelled job again."""
    _print(client.retry(job_id, url), as_json=False)


@_subcommand("render")
@click.argument("job_id", metavar="ID")
@flags.artwork
@_url_option
@click.option("--request-id", default="", help="Makes a second run give the same job.")
@_delivery_options
def render(client: "Client", job_id: str, **given: Any) -> None:
    """Render a finished job's picks again, without analysing the movie, and print the new job's id."""
    click.echo(client.render(job_id, **given).id)


@_subcommand("cancel")
@click.argument("job_ids", metavar="ID...", nargs=-1, required=True)
def cancel(client: "Client", job_ids: tuple[str, ...]) -> None:
    """Stop jobs."""
    terminal.for_each(job_ids, lambda job_id: _print(client.cancel(job_id), as_json=False))


@_subcommand("delete")
@click.argument("job_ids", metavar="ID...", nargs=-1, required=True)
def delete(client: "Client", job_ids: tuple[str, ...]) -> None:
    """Remove jobs and their files."""
    terminal.for_each(job_ids, client.delete)


def _print(job: "Job", as_json: bool) -> None:
    from heroframe.results import has_ended, state_name, to_json

    detail = job.error.message if has_ended(job) else f"{job.stage} {job.progress:.0%}"
    line = f"{job.id}  {state_name(job):9}  {job.create_time.ToDatetime():%Y-%m-%d %H:%M:%S}Z  {job.source}  {detail}"
    click.echo(to_json(job) if as_json else terminal.one_line(line.rstrip()))
    for warning in job.result.warnings:
        terminal.complain(f"warning: {warning}", job.id)
