"""Builds the options of a pick from plain Python values, and checks them."""

import re
import textwrap
from collections.abc import Iterable
from typing import Literal, Unpack

from heroframe.artwork.options import ArtworkChoices, artwork_of, check_artwork, words
from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.limits import MAX_COUNT, MAX_PROMPT_CHARACTERS, MAX_SENTENCES, MAX_SKIPS
from heroframe.media.source import printable
from heroframe.results import SENSITIVE
from heroframe.times import Time, parse_range, parse_time, time_text
from heroframe.v1.result_pb2 import Effort, PickOptions, Task

# About what the text tower reads at once.
_SENTENCE_CHARACTERS = 250


class Choices(ArtworkChoices, total=False):
    effort: Literal["fast", "balanced", "thorough"]
    start: Time | None
    end: Time | None
    # Each "A-B" or a pair of times.
    skip: Iterable[str | tuple[Time, Time]]
    task: Literal["frames", "shots", "pins"]
    explain: bool
    prompt: str | None
    avoid: str | None
    allow: str | Iterable[str]


def pick_options(count: int | None, **choices: Unpack[Choices]) -> PickOptions:
    if unknown := choices.keys() - Choices.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    for name, given in choices.items():
        if name not in ("prompt", "avoid") and not _is_text(given):
            raise invalid(f"{name} is not UTF-8 text")
    effort, skip = choices.get("effort", "balanced"), choices.get("skip", ())
    if count is not None and not 1 <= count <= MAX_COUNT:
        raise _bad_count(count)
    if effort not in ("fast", "balanced", "thorough"):
        raise _bad_effort(effort)
    if (task := choices.get("task", "frames").upper()) not in ("FRAMES", "SHOTS", "PINS"):
        raise _bad_task(task.lower())
    options = PickOptions(
        count=count or 0,
        task=Task.Value(f"TASK_{task}"),
        explain=choices.get("explain", False),
        effort=Effort.Value(f"EFFORT_{effort.upper()}"),
        start=time_text(choices.get("start")),
        end=time_text(choices.get("end")),
        skip=[
            part if isinstance(part, str) else "-".join(map(time_text, part))
            for part in ([skip] if isinstance(skip, str) else skip)
        ],
        prompt=printable(choices.get("prompt") or ""),
        avoid=printable(choices.get("avoid") or ""),
        allow=words(choices.get("allow")),
    )
    if (artwork := artwork_of(choices)).ByteSize():
        options.artwork.CopyFrom(artwork)
    check_options(options)
    return options


def _is_text(given: object) -> bool:
    """Whether all the text in it is valid Unicode. An argument of other bytes is not."""
    if isinstance(given, list | tuple):
        return all(map(_is_text, given))
    return not isinstance(given, str) or printable(given) == given


def check_options(options: PickOptions) -> None:
    """Refuse what is wrong whatever the movie."""
    if not 0 <= options.count <= MAX_COUNT:
        raise _bad_count(options.count)
    if options.effort not in Effort.values():
        raise _bad_effort(options.effort)
    if options.task not in Task.values():
        raise _bad_task(options.task)
    check_artwork(options.artwork)
    if options.task == Task.TASK_PINS and not options.artwork.pins:
        raise invalid("no frame is named; pin at least one")
    if unknown := set(options.allow).difference(SENSITIVE):
        raise invalid(f"allow is {min(unknown)[:40]!r}; use {' or '.join(SENSITIVE)}")
    for name, text in (("prompt", options.prompt), ("avoid", options.avoid)):
        if len(text) > MAX_PROMPT_CHARACTERS:
            message = f"{name} has {len(text):,} characters; the limit is {MAX_PROMPT_CHARACTERS:,}"
            raise HeroframeError(Reason.LIMIT_EXCEEDED, message)
    if len(options.skip) > MAX_SKIPS:
        raise HeroframeError(Reason.LIMIT_EXCEEDED, f"there are {len(options.skip)} skips; the limit is {MAX_SKIPS}")
    ranges = {f"skip {text}": parse_range(text, "skip") for text in options.skip}
    ranges["the window"] = parse_time(options.start or "0", "start"), parse_time(options.end or "100%", "end")
    for name, (start, end) in ranges.items():
        if start.seconds >= end.seconds and start.share >= end.share:
            raise invalid(f"{name} must end after it starts")


def sentences_of(text: str) -> list[str]:
    """A prompt in parts that the text tower can read: its sentences, or where those are very many, equal runs."""
    sentences = [part for part in re.split(r"(?<=[.!?;])\s+|\n", text) if re.search(r"\w", part)]
    parts = [line for sentence in sentences for line in textwrap.wrap(sentence, _SENTENCE_CHARACTERS)]
    most = MAX_SENTENCES // 2
    return parts if len(parts) <= most else textwrap.wrap(text, _SENTENCE_CHARACTERS + 30)[:most]


def _bad_count(count: int) -> HeroframeError:
    return invalid(f"count is {count}; use 1 to {MAX_COUNT}")


def _bad_task(task: object) -> HeroframeError:
    return invalid(f"task is {task!r}; use frames, shots or pins")


def _bad_effort(effort: object) -> HeroframeError:
    return invalid(f"effort is {effort!r}; use fast, balanced or thorough")
