import os
import shutil
from pathlib import Path

import pytest

os.environ["PATH"] = f"{Path(__file__).parents[1] / '.tools/bin'}{os.pathsep}{os.environ['PATH']}"


def tool(*names):
    """The path of one of these programs. Without it the test is skipped, except in CI."""
    found = next(filter(None, map(shutil.which, names)), None)
    if not found:
        (pytest.fail if os.environ.get("REQUIRE_TOOLS") else pytest.skip)(
            f"{names[0]} is missing: `make tools` installs it"
        )
    return found
