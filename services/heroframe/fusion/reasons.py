"""What can truly be said for a frame."""

from collections.abc import Mapping, Sequence

from heroframe.runtime.bundle import System

_MOST = 3


def reasons(systems: Sequence[System], opinions: Mapping[str, float], *, matches: bool) -> list[str]:
    """Of a frame without faults: the praise of each system that passes its bar. The user's own systems come last in a
    bundle, and so are named first."""
    earned = [s.praise for s in reversed(systems) if s.praise and s.bar is not None and opinions[s.name] >= s.bar]
    return [*["matches the prompt"] * matches, *earned][:_MOST] or ["no fault was found"]
