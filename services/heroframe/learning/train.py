"""Trains a recipe's systems, then a fuser on what they say of rows that they have not seen."""

from dataclasses import dataclass, replace

import numpy as np
from sklearn.base import clone

from heroframe.arrays import Array
from heroframe.learning.export import Estimator, calibrate, export, raw_scores
from heroframe.learning.fusers import FUSERS
from heroframe.learning.learners import LEARNERS
from heroframe.learning.recipe import Recipe, SystemRecipe
from heroframe.learning.splits import group_folds
from heroframe.learning.table import Table
from heroframe.runtime.bundle import Bundle, Head, System, sigmoid
from heroframe.systems import features_for, needs_movie, opinion
from heroframe.systems.representative import WITHOUT_MOVIE


@dataclass(frozen=True)
class Trained:
    head: Head
    onnx: bytes
    # Each row's score from a model that did not see its group.
    held_out: Array


def features_needed(recipe: Recipe, base: Bundle) -> set[str]:
    inherited = [system for system in base.manifest.systems if system.name in recipe.systems]
    learnt = [*recipe.systems.values(), *recipe.probes.values()]
    return {name for names in (*map(features_for, inherited), *(s.features for s in learnt)) for name in names}


def train(table: Table, recipe: Recipe, base: Bundle, name: str, training_data: list[str]) -> Bundle:
    files, probes = dict(base.files), dict(base.manifest.probes)
    inherited, looks = {system.name: system for system in base.manifest.systems}, table.looks()
    systems, columns = [], []
    for system_name, spec in recipe.systems.items():
        if spec.learner:
            trained = train_head(f"{system_name}.onnx", spec, table)
            files[trained.head.file] = trained.onnx
            system, scores = System(system_name, spec.praise, trained.head), trained.held_out
        else:
            system = inherited[system_name]
            scores = np.array(
                [opinion(system, base, row, look) for row, look in zip(table.features, looks, strict=True)]
            )
        usable = scores[table.targets > 0]
        systems.append(replace(system, usual=(round(float(usable.mean()), 4), round(float(usable.std()) + 0.02, 4))))
        if needs_movie(system):  # Half the rows lose their movie, so that the fuser can do without one.
            scores = np.where(np.random.default_rng(0).random(len(scores)) < 0.5, scores, WITHOUT_MOVIE)
        columns.append(scores)
    for probe_name, spec in recipe.probes.items():
        trained = train_head(f"probe-{probe_name}.onnx", spec, table)
        probes[probe_name], files[trained.head.file] = trained.head, trained.onnx

    matrix = np.column_stack(columns)
    fuser = FUSERS[recipe.fuser]().fit(matrix, table.targets, table.groups)
    head = Head("fuser.onnx", list(recipe.systems), *calibrate(raw_scores(fuser, matrix), table.targets))
    files[head.file] = export(fuser, matrix)
    manifest = replace(base.manifest, name=name, systems=systems, probes=probes, fuser=head)
    return Bundle(replace(manifest, training_data=[*base.manifest.training_data, *training_data]), files)


def train_head(file: str, spec: SystemRecipe, table: Table) -> Trained:
    rows, targets = table.matrix(spec.features), table.targets
    counts = targets > 0 if spec.usable_only else np.full(len(rows), True)
    if spec.at_least is not None:
        targets = (targets >= spec.at_least).astype(float)
    learner = LEARNERS[str(spec.learner)]().set_params(**spec.parameters)

    def fit(chosen: Array) -> Estimator:
        chosen = chosen[counts[chosen]]
        return clone(learner).fit(rows[chosen], targets[chosen])

    held_out = np.zeros(len(rows))
    for seen, unseen in group_folds(table.groups):
        held_out[unseen] = raw_scores(fit(seen), rows[unseen])
    slope, offset = calibrate(held_out[counts], targets[counts])
    onnx = export(fit(np.arange(len(rows))), rows)
    return Trained(Head(file, spec.features, slope, offset), onnx, sigmoid(slope * held_out + offset))
