"""`make bench`: whole-process time of `heroframe pick`, as a ratio to ffmpeg's bare decode in the same run."""

import tempfile

from benchmarks.masters import CORPUS, master
from benchmarks.timing import HEROFRAME, bare_decode, measure


def main() -> None:
    short = CORPUS / "films/steel-opening.mp4"
    with tempfile.TemporaryDirectory() as output:
        movies = {master(): ("balanced", "fast", "thorough"), short: ("balanced",)}
        measure(HEROFRAME, "pick", short, "-o", output)  # Fills the model cache.
        print("| Movie | Effort | Bare decode | heroframe | Times faster | Peak memory |\n|---|---|---|---|---|---|")
        for movie, efforts in movies.items():
            bare = bare_decode(movie).seconds
            for effort in efforts:
                ours = measure(
                    HEROFRAME, "pick", movie, "-o", output, "--effort", effort, repeats=1 if effort == "thorough" else 3
                )
                figures = (
                    f"{bare:.1f} s | {ours.seconds:.1f} s | {bare / ours.seconds:.2f} | {ours.peak_megabytes:.0f} MB"
                )
                print(f"| {movie.name} | {effort} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
