import argparse
import sys
from pathlib import Path

from benchmarks.masters import CORPUS
from benchmarks.quality import faces, grading, picks, ranking, voters
from benchmarks.quality.films import WORKS
from benchmarks.tables import show
from heroframe.learning.shipped.build import Builder

OUT = Path("out/quality")
PARTS = ("train", "picks", "ranking", "faces", "voters")


def main() -> None:
    parser = argparse.ArgumentParser(description="How good the picks are, on films that the model has not seen.")
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}; the others need `train` to have run once")
    parts, bundles = parser.parse_args().parts or PARTS, OUT / "bundles"
    if unknown := set(parts).difference(PARTS):
        parser.error(f"there is no part named {min(unknown)}")
    if "train" in parts:
        builder = Builder(CORPUS, grading.LABELS)
        for work in dict.fromkeys(WORKS.values()):
            builder.build(f"without-{work}", work).save(bundles / work)
    if "picks" in parts:
        _judge_picks(bundles)
    if "ranking" in parts:
        show(ranking.fusion_table(bundles))
        show(ranking.people_table())
    if "faces" in parts:
        show(faces.eyes_table())
        show(faces.crops_table())
    if "voters" in parts:
        show(voters.order_table())
        show(voters.adapting_table(bundles))


def _judge_picks(bundles: Path) -> None:
    entries, grades = picks.gather(bundles), grading.stored_grades(OUT)
    picks.draw(entries, grades, OUT)
    shown = (pick for methods in entries.values() for some in methods.values() for pick in some)
    if ungraded := {name: picture for name, picture in shown if name not in grades}:
        folder = grading.write_sheets(ungraded, OUT)
        sys.exit(
            f"{len(ungraded)} pictures have no grade. Give {folder} alone to a grader, who writes NUMBER,GRADE lines "
            'to grades.csv there; then run `make quality ARGS="picks ranking faces voters"`.'
        )
    show(picks.table(entries, grades))
    print(f"The side-by-side sheets are in {OUT}.\n")


main()
