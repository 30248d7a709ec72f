"""The movies that speed is measured on. Each is made once with ffmpeg and cached."""

import os
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

CORPUS = Path(os.environ.get("HEROFRAME_CORPUS", "../shared"))


def made(name: str, source: Path, after: str) -> Path:
    path = user_cache_path("heroframe-bench", ensure_exists=True) / name
    if not path.exists():
        if not source.exists():
            sys.exit(f"{source} is missing: set HEROFRAME_CORPUS to the folder that holds films/")
        print(f"making {path}", file=sys.stderr)
        partial = path.with_stem("partial")
        subprocess.run(["ffmpeg", "-v", "error", "-y", "-i", source, "-an", *after.split(), partial], check=True)
        partial.rename(path)
    return path


def master() -> Path:
    """635 s of 1080p24 H.264."""
    encoding = "-vf scale=1920:1080 -c:v libx264 -preset veryfast -b:v 5M -maxrate 7M -bufsize 10M"
    groups = "-g 48 -keyint_min 48 -sc_threshold 0 -colorspace bt709 -movflags +faststart"
    return made("master.mp4", CORPUS / "films/bunny.mp4", f"{encoding} {groups}")
