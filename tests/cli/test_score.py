import csv

import cv2
from PIL import Image

import heroframe
from benchmarks.movies import photo
from tests.clips import run


def test_stills_are_ranked_and_each_score_stands_alone(tmp_path):
    Image.fromarray(photo("astronaut")).save(tmp_path / "=sharp.PNG")
    Image.fromarray(cv2.GaussianBlur(photo("astronaut"), (0, 0), 7)).save(tmp_path / "blurred.jpg")
    Image.new("RGB", (1, 1)).save(tmp_path / "a\r=2+2.png")
    (tmp_path / "broken.jpg").write_text("no")
    (tmp_path / "notes.txt").write_text("not an image")
    done = run("score", ".", cwd=tmp_path)
    rows = list(csv.DictReader(done.stdout.splitlines()))
    assert [row["file"] for row in rows] == ["./=sharp.PNG", "blurred.jpg", "a\\r=2+2.png"]
    assert {"quality", "appeal", "eyes", "faces", "text"} < rows[0].keys()
    assert (done.returncode, done.stderr.count("\n"), "broken.jpg" in done.stderr) == (1, 1, True)
    assert f"{heroframe.score([tmp_path / 'blurred.jpg'])[0].score:.4f}" == rows[1]["score"]
