import argparse
import sys
from pathlib import Path

from benchmarks.masters import CORPUS
from benchmarks.quality import faces, grading, picks, ranking, screen, voters
from benchmarks.quality.films import WORKS
from benchmarks.tables import chosen_parts, show
from heroframe.learning.shipped.build import Lessons
from heroframe.runtime.bundle import Bundle

OUT = Path("out/quality")
PARTS = ("train", "picks", "ranking", "faces", "voters", "screen")


def main() -> None:
    parser = argparse.ArgumentParser(description="How good the picks are, on films that the model has not seen.")
    parts, bundles = chosen_parts(parser, PARTS).parts, OUT / "bundles"
    if "train" in parts:
        lessons = Lessons(CORPUS, grading.LABELS)
        for work in dict.fromkeys(WORKS.values()):
            lessons.teach(Bundle.load(), f"without-{work}", work).save(bundles / work)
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
    if "screen" in parts:
        show(screen.agreement_table())
        show(screen.rounding_table())


def _judge_picks(bundles: Path) -> None:
    entries, grades = picks.gather(bundles), grading.stored_grades(OUT)
    picks.draw(entries, grades, OUT)
    shown = (pick for methods in entries.values() for some in methods.values() for pick in some)
    if ungraded := {name: picture for name, picture in shown if name not in grades}:
        folder = grading.write_sheets(ungraded, OUT)
        sys.exit(
            f"{len(ungraded)} pictures have no grade. Give {folder} alone to a grader, who writes NUMBER,GRADE lines "
            'to grades.csv there; then run `make quality ARGS="picks ranking faces voters screen"`.'
        )
    show(picks.table(entries, grades))
    print(f"The side-by-side sheets are in {OUT}.\n")


main()
