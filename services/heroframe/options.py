"""Builds the options of a pick from plain Python values, and checks them."""

from collections.abc import Iterable
from typing import Literal, TypedDict, Unpack

from heroframe.errors import HeroframeError, Reason
from heroframe.limits import MAX_COUNT, MAX_SKIPS
from heroframe.times import parse_range, parse_time
from heroframe.v1.result_pb2 import Effort, PickOptions, Task

# Seconds, or text as on the command line.
Time = float | str


class Choices(TypedDict, total=False):
    effort: Literal["fast", "balanced", "thorough"]
    start: Time | None
    end: Time | None
    # Each "A-B" or a pair of times.
    skip: Iterable[str | tuple[Time, Time]]
    task: Literal["frames", "shots"]
    explain: bool


def pick_options(count: int | None, **choices: Unpack[Choices]) -> PickOptions:
    if unknown := choices.keys() - Choices.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")
    effort, skip = choices.get("effort", "balanced"), choices.get("skip", ())
    if count is not None and not 1 <= count <= MAX_COUNT:
        raise _bad_count(count)
    if effort not in ("fast", "balanced", "thorough"):
        raise _bad_effort(effort)
    options = PickOptions(
        count=count or 0,
        task=Task.Value(f"TASK_{choices.get('task', 'frames').upper()}"),
        explain=choices.get("explain", False),
        effort=Effort.Value(f"EFFORT_{effort.upper()}"),
        start=_text(choices.get("start")),
        end=_text(choices.get("end")),
        skip=[
            part if isinstance(part, str) else "-".join(map(_text, part))
            for part in ([skip] if isinstance(skip, str) else skip)
        ],
    )
    check_options(options)
    return options


def check_options(options: PickOptions) -> None:
    """Refuse what is wrong whatever the movie."""
    if not 0 <= options.count <= MAX_COUNT:
        raise _bad_count(options.count)
    if options.effort not in Effort.values():
        raise _bad_effort(options.effort)
    if options.task not in Task.values():
        raise HeroframeError(Reason.INVALID_OPTION, f"task is {options.task}; use frames or shots")
    if len(options.skip) > MAX_SKIPS:
        raise HeroframeError(Reason.LIMIT_EXCEEDED, f"there are {len(options.skip)} skips; the limit is {MAX_SKIPS}")
    ranges = {f"skip {text}": parse_range(text, "skip") for text in options.skip}
    ranges["the window"] = parse_time(options.start or "0", "start"), parse_time(options.end or "100%", "end")
    for name, (start, end) in ranges.items():
        if start.seconds >= end.seconds and start.share >= end.share:
            raise HeroframeError(Reason.INVALID_OPTION, f"{name} must end after it starts")


def _text(time: Time | None) -> str:
    return "" if time is None else time if isinstance(time, str) else f"{time:.6f}"


def _bad_count(count: int) -> HeroframeError:
    return HeroframeError(Reason.INVALID_OPTION, f"count is {count}; use 1 to {MAX_COUNT}")


def _bad_effort(effort: object) -> HeroframeError:
    return HeroframeError(Reason.INVALID_OPTION, f"effort is {effort!r}; use fast, balanced or thorough")
