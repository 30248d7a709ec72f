import argparse
import sys
from collections.abc import Iterator

from benchmarks.masters import CORPUS
from benchmarks.quality import faces, fusion, groups, line_up, picks, prompts, ranking, reasons, screen, shots, voters
from benchmarks.quality.films import UNSEEN, WORKS
from benchmarks.quality.grading import LABELS, OUT, UngradedError
from benchmarks.quality.runs import BUNDLES
from benchmarks.tables import chosen_parts, show
from heroframe.learning.shipped.lessons import Lessons
from heroframe.runtime.bundle import Bundle


def _train() -> list[Iterator[list[str]]]:
    lessons = Lessons(CORPUS, LABELS)
    for work in dict.fromkeys(WORKS.values()):
        lessons.teach(Bundle.load(), f"without-{work}", work).save(BUNDLES / work)
    return []


# Each gives its tables.
PARTS = {
    "train": _train,
    "picks": lambda: [picks.table(list(WORKS), "picks")],
    "unseen": lambda: [picks.table(UNSEEN, "picks-unseen")],
    "reasons": lambda: [reasons.reasons_table({"held-out films": list(WORKS), "unseen films": UNSEEN})],
    "prompts": lambda: [prompts.prompts_table()],
    "fusion": lambda: [fusion.fusion_table(), ranking.people_table()],
    "faces": lambda: [faces.eyes_table(), faces.crops_table(), reasons.claimed_faces_table()],
    "groups": lambda: [groups.groups_table("london"), groups.groups_table("fairface")],
    "voters": lambda: [voters.order_table(), voters.adapting_table(BUNDLES)],
    "line-up": lambda: [line_up.line_up_table()],
    "shots": lambda: [shots.shots_table()],
    "screen": lambda: [screen.agreement_table(), screen.rounding_table()],
}


def main() -> None:
    parser = argparse.ArgumentParser(description="How good the picks are, on films that the model has not seen.")
    waiting = []
    OUT.mkdir(parents=True, exist_ok=True)
    for part in chosen_parts(parser, tuple(PARTS)).parts:
        try:
            for table in PARTS[part]():
                show(list(table))
        except UngradedError as error:
            waiting.append(f"{part}: {error}")
    sys.exit("\n".join(waiting) or None)


main()
