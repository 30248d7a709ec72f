import json

from tests.clips import run


def test_it_says_what_is_in_use_and_why(models, movie):
    found = json.loads(run("doctor", movie, "--json", "--device", "cpu").stdout)
    assert found["device"] == "cpu, int8: as asked for"
    assert found["bundle"].startswith(models.bundle.version)
    assert "h264 in mov, 384×216, surveyed on the CPU" in found["movie"]
    assert "no such file" in run("doctor", "gone.mp4").stderr
