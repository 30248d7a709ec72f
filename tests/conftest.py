import os
from pathlib import Path

import pytest
from hypothesis import settings

from benchmarks.movies import demo, short_clips, write_movie
from heroframe.local import load_models
from tests.tools import tool

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def corpus():
    folder = Path(os.environ.get("HEROFRAME_CORPUS", "../shared")).resolve()
    if not (folder / "films").is_dir():
        pytest.skip(f"no films in {folder}: set HEROFRAME_CORPUS to run this")
    return folder


@pytest.fixture(scope="session")
def models():
    return load_models("cpu")


@pytest.fixture(scope="session")
def movie(tmp_path_factory):
    """A title, seven shots and credits, each 1.5 s long. The first shot fades in."""
    return write_movie(tmp_path_factory.mktemp("movie") / "film.mp4", demo((384, 216), 36), g="72", sc_threshold="0")


@pytest.fixture(scope="session")
def clips(tmp_path_factory):
    return short_clips(tmp_path_factory.mktemp("clips"))


@pytest.fixture(scope="session")
def redis_server(models):
    """It asks for the models so that they are cached before a platform starts."""
    return tool("redis-server", "valkey-server")
