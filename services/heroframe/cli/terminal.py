"""What a person reads while a command runs. All of it goes to stderr."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import click

from heroframe.errors import HeroframeError, Reason

FAILED = "heroframe.failed"
# The next input would fail in the same way.
_FATAL = (
    Reason.DEVICE_UNAVAILABLE,
    Reason.MODEL_UNAVAILABLE,
    Reason.SERVICE_UNAVAILABLE,
    Reason.UNAUTHENTICATED,
    Reason.BACKLOG_FULL,
)


def one_line(text: object) -> str:
    """A file name may hold line breaks or terminal escapes; they stay text."""
    return "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in str(text))


def say(message: object) -> None:
    click.echo(one_line(message), err=True)


def complain(error: object, about: object = None) -> None:
    say(f"heroframe: {about}: {error}" if about else f"heroframe: {error}")


@contextmanager
def complaining(about: object) -> Iterator[None]:
    """An error about one input is shown, and the others carry on; the command then ends with status 1."""
    try:
        yield
    except HeroframeError as error:
        if error.reason in _FATAL:
            raise
        complain(error, about)
        click.get_current_context().meta[FAILED] = True


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[str, float], None]]:
    """Shown only on a terminal."""
    from tqdm import tqdm

    shape = "{desc} {percentage:3.0f}% |{bar}| {elapsed}{postfix}"
    with tqdm(desc=one_line(title), total=1, bar_format=shape, leave=False, disable=None) as bar:

        def update(stage: str, share: float) -> None:
            bar.n = share
            bar.set_postfix_str(stage)

        yield update


def as_cell(text: str) -> str:
    """A spreadsheet would run a name such as `=1+1.jpg`. As a path, `./` changes nothing."""
    text = one_line(text) if any(mark in text for mark in "\t\r\n") else text
    return f"./{text}" if text.lstrip().startswith(tuple("=+-@")) else text


def for_each(items: Iterable[str], act: Callable[[str], None]) -> None:
    from heroframe.media.source import shown

    for item in items:
        with complaining(shown(item)):
            act(item)
