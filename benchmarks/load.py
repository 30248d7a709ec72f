"""`make load`: a Locust test, against a platform of its own or the one given. The key is HEROFRAME_API_KEY."""

import argparse
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from benchmarks.movies import demo, write_movie
from benchmarks.platform import Platform


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--server", help="HOST:PORT")
    parser.add_argument("--movies", type=Path, help="a file with one URL, path or local file a line")
    parser.add_argument("--users", default="12")
    parser.add_argument("--seconds", default="60")
    options = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        listed = (
            options.movies.read_text("utf-8-sig") if options.movies else str(write_movie(folder / "demo.mp4", demo()))
        )
        movies = "\n".join(line.strip() for line in listed.splitlines() if line.strip())
        server = options.server or stack.enter_context(Platform(folder)).address
        command = [sys.executable, "-m", "locust", "-f", str(Path(__file__).with_name("locustfile.py")), "--headless"]
        command += ["--only-summary", "-H", server, "-u", options.users, "-r", options.users, "-t", options.seconds]
        sys.exit(subprocess.run(command, env=os.environ | {"LOAD_MOVIES": movies}).returncode)


if __name__ == "__main__":
    main()
