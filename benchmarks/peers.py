"""Other tools that heroframe is measured against."""

import subprocess
import sys
from pathlib import Path

from benchmarks import masters
from benchmarks.timing import HEROFRAME


def scenedetect() -> Path:
    """In an environment of its own, since it brings another OpenCV."""
    folder, uv = masters.cache_path("scenedetect"), HEROFRAME.with_name("uv")
    if not (folder / "bin/scenedetect").exists():
        subprocess.run([uv, "venv", "--quiet", "--clear", "--python", sys.executable, folder], check=True)
        subprocess.run(
            [uv, "pip", "install", "--quiet", "--compile-bytecode", "-p", folder, "scenedetect-headless"], check=True
        )
    return folder / "bin/scenedetect"
