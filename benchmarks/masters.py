"""The movies that speed is measured on. Each is made once with ffmpeg and cached."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from platformdirs import user_cache_path

CORPUS = Path(os.environ.get("HEROFRAME_CORPUS", "../shared"))
BUNNY = CORPUS / "films/bunny.mp4"
_H264 = "-vf scale=1920:1080 -c:v libx264 -preset veryfast -b:v 5M -maxrate 7M -bufsize 10M"
FEATURE_LOOPS = 12
HLS_SECONDS = 300


def cache_path(name: str) -> Path:
    return user_cache_path("heroframe-bench", ensure_exists=True) / name


def made(name: str, source: Path, after: str, before: str = "") -> Path:
    """Each lies in a folder of its own, which appears only when it is whole."""
    folder = cache_path(Path(name).stem)
    if not folder.exists():
        if not source.exists():
            sys.exit(f"{source} is missing: set HEROFRAME_CORPUS to the folder that holds films/")
        print(f"making {folder / name}", file=sys.stderr)
        partial = folder.with_suffix(".partial")
        shutil.rmtree(partial, ignore_errors=True)
        partial.mkdir()
        command = ["ffmpeg", "-v", "error", *before.split(), "-i", source, "-an", *after.split(), partial / name]
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL)
        partial.rename(folder)
    return folder / name


def master() -> Path:
    """635 s of 1080p24 H.264."""
    groups = "-g 48 -keyint_min 48 -sc_threshold 0 -colorspace bt709 -movflags +faststart"
    return made("master.mp4", BUNNY, f"{_H264} {groups}")


def feature() -> Path:
    """Two hours. It repeats itself, so it measures speed and memory only."""
    return made("two-hours.mp4", master(), "-c copy", f"-stream_loop {FEATURE_LOOPS - 1}")


def long_groups() -> Path:
    return made("10s-gop.mp4", BUNNY, f"-t 240 {_H264} -g 240 -keyint_min 240 -sc_threshold 0", "-ss 30")


def prores() -> Path:
    return made("prores.mov", BUNNY, "-t 180 -vf scale=1920:1080 -c:v prores -profile:v 2", "-ss 30")


def hls() -> Path:
    return made("hls.m3u8", master(), f"-t {HLS_SECONDS} -c copy -hls_time 6 -hls_playlist_type vod")


def hls_as_mp4() -> Path:
    return made("hls-as.mp4", master(), f"-t {HLS_SECONDS} -c copy -movflags +faststart")


def _hevc_4k(name: str, colour: str) -> Path:
    """Three minutes: one second in every twelve of the film, for 36 s, five times over. Encoding 4K is slow."""
    frames = "-vf select=lt(mod(t\\,12)\\,1),setpts=N/24/TB,scale=3840:2160 -t 36 -r 24 -pix_fmt yuv420p10le"
    encoding = "-c:v libx265 -preset ultrafast -b:v 15M -x265-params keyint=48:scenecut=0:log-level=error"
    once = made("4k-once.mp4", BUNNY, f"{frames} {encoding}", "-ss 30")
    return made(
        name, made("4k-looped.mp4", once, "-c copy", "-stream_loop 4"), f"-c copy -bsf:v hevc_metadata={colour}"
    )


def hevc_4k() -> Path:
    return _hevc_4k("4k-hevc.mp4", "colour_primaries=1:transfer_characteristics=1:matrix_coefficients=1")


def hevc_4k_hdr() -> Path:
    """The very same samples, tagged as HLG, so that the difference in time is the tone mapping."""
    return _hevc_4k("4k-hlg.mp4", "colour_primaries=9:transfer_characteristics=18:matrix_coefficients=9")
