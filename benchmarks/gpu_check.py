"""`make gpu-check`: is CUDA really in use, and do its scores agree with the CPU's?"""

import sys
import tempfile
import time
from pathlib import Path

from benchmarks.movies import PHOTOS, demo, shot, write_movie
from heroframe import HeroframeError
from heroframe.local import load_models, score_picture
from heroframe.media.probe import probe
from heroframe.media.source import FileSource
from heroframe.parallel import in_parallel
from heroframe.runtime.checkpoints import prepare
from heroframe.stages.prime import nvdec_agrees
from heroframe.systems.interest import INTEREST_FEATURES, interest

# int8 on the CPU is the rougher of the two.
_MOST_DIFFERENCE = 0.1


def main() -> None:
    gpu, cpu = load_models("cuda"), load_models("cpu")
    for name in ("dino", "siglip"):
        gpu.device.open(prepare(name, gpu.device.precision) / "model.onnx", strict=True)
    print("every operator of both large networks runs on CUDA")
    pictures = [next(shot(name, 1, (512, 288))) for name in PHOTOS]
    difference = max(abs(score_picture(picture, gpu)[0] - score_picture(picture, cpu)[0]) for picture in pictures)
    on_gpu, on_cpu = (interest(m.bundle, m.describe(pictures, INTEREST_FEATURES)) for m in (gpu, cpu))
    difference = max(difference, *abs(on_gpu - on_cpu))
    print(f"scores and the screen's estimates differ from the CPU's by at most {difference:.3f}")
    with tempfile.TemporaryDirectory() as folder:
        source = FileSource(write_movie(Path(folder, "demo.mp4"), demo()))
        print(f"NVDEC {'gives' if nvdec_agrees(source, probe(source)) else 'does NOT give'} the CPU's pictures")
    # All differ, since a network remembers the pictures that it has just seen.
    many = [picture for name in PHOTOS for picture in shot(name, 100, (512, 288))]
    start = time.perf_counter()
    count = len(list(in_parallel(lambda picture: score_picture(picture, gpu), many, workers=64)))
    print(f"{count / (time.perf_counter() - start):.0f} stills a second")
    sys.exit(difference > _MOST_DIFFERENCE)


if __name__ == "__main__":
    try:
        main()
    except HeroframeError as error:
        sys.exit(str(error))
