import os
import shutil
import subprocess
from contextlib import contextmanager
from pathlib import Path

import pytest

os.environ["PATH"] = f"{Path(__file__).parents[1] / '.tools/bin'}{os.pathsep}{os.environ['PATH']}"
SHAKA = Path(__file__).parents[1] / ".tools/node_modules/shaka-player/dist/shaka-player.compiled.js"


def _missing(name):
    (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(f"{name} is missing: `make tools` installs it")


def tool(*names):
    """The path of one of these programs. Without it the test is skipped, except in CI."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        _missing(names[0])
    return found


def ffmpeg(*arguments, cwd=None):
    subprocess.run([tool("ffmpeg"), "-v", "error", "-y", *map(str, arguments)], check=True, cwd=cwd)


def shaka_player():
    """The path of the player's script."""
    if not SHAKA.exists():
        _missing("shaka-player")
    return SHAKA


@contextmanager
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=tool("chromium", "chromium-browser"))
