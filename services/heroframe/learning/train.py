"""Trains a recipe's systems, then a fuser on what they say of rows that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from sklearn.linear_model import RidgeCV
from tqdm import tqdm

from heroframe.arrays import Array, sigmoid
from heroframe.errors import invalid
from heroframe.learning.bars import bar_for
from heroframe.learning.cache import CachedModels, CachedNetworks
from heroframe.learning.degradations import DEGRADATIONS
from heroframe.learning.examples import Example, degraded_copies
from heroframe.learning.export import Estimator, calibrate, export, fitted, raw_scores
from heroframe.learning.fusers import FUSERS
from heroframe.learning.learners import LEARNERS
from heroframe.learning.learners.linear import PENALTIES, Linear
from heroframe.learning.learners.prepared import Prepared
from heroframe.learning.metrics import centred
from heroframe.learning.recipe import Recipe, SystemRecipe
from heroframe.learning.splits import group_folds
from heroframe.learning.table import Table
from heroframe.learning.vocabularies import with_vocabularies
from heroframe.parallel import in_parallel
from heroframe.runtime.backbones import Backbones
from heroframe.runtime.bundle import Bundle, Head, System
from heroframe.runtime.device import Device
from heroframe.systems import FORMULAS, features_for, needs_movie, opinion
from heroframe.systems.interest import INTEREST, INTEREST_FEATURES
from heroframe.systems.representative import WITHOUT_MOVIE


@dataclass(frozen=True)
class Trained:
    head: Head
    onnx: bytes
    # Each row's score from a model that did not see its group.
    held_out: Array


def features_needed(recipe: Recipe, base: Bundle) -> set[str]:
    inherited = [s for name, s in _ready(base).items() if name in recipe.systems and not recipe.systems[name].learner]
    learnt = [*recipe.systems.values(), *recipe.probes.values()]
    wanted = *map(features_for, inherited), *(s.features for s in learnt), INTEREST_FEATURES * _has_screen(base)
    return {name for names in wanted for name in names}


def _ready(base: Bundle) -> dict[str, System]:
    """The systems that a recipe can name without a learner."""
    return {name: System(name) for name in FORMULAS} | {system.name: system for system in base.manifest.systems}


def _has_screen(base: Bundle) -> bool:
    """The default bundle's own scorer is trained before its screen."""
    return "screen" in base.manifest.probes


def prepare(examples: Sequence[Example], names: set[str], base: Bundle, device: Device) -> tuple[Table, Bundle]:
    """The examples' features, and the base with any vocabulary that those need."""
    networks = CachedNetworks(Backbones(device))
    base = with_vocabularies(base, names, examples, networks)
    return Table.of(examples, names, CachedModels(base, device, networks)), base


def check_lesson(examples: Sequence[Example], recipe: Recipe, base: Bundle) -> list[Example]:
    """Refuses what cannot be learnt before any feature is computed, and adds the recipe's degraded copies."""
    known = _ready(base)
    if unknown := [name for name, spec in recipe.systems.items() if not spec.learner and name not in known]:
        raise invalid(f"{unknown[0]} has no learner, and is not one of {', '.join(known)}")
    if len({example.target for example in examples}) < 2:
        raise invalid("every label is the same, so there is nothing to learn")
    group_folds(np.array([example.label.group for example in examples]))
    return [*examples, *(degraded_copies(examples) if recipe.degradations else ())]


def train(table: Table, recipe: Recipe, base: Bundle, name: str, training_data: list[str]) -> tuple[Bundle, Array]:
    """The bundle, and its systems' held-out scores: one column each."""
    files, probes = dict(base.files), dict(base.manifest.probes)
    inherited, looks = _ready(base), table.looks(base)
    lessons = {f"system-{n}": s for n, s in recipe.systems.items() if s.learner} | {
        f"probe-{n}": s for n, s in recipe.probes.items()
    }
    work = in_parallel(lambda file: train_head(f"{file}.onnx", lessons[file], table), lessons)
    trained = dict(zip(lessons, tqdm(work, "systems", len(lessons), leave=False, disable=None), strict=True))
    files |= {one.head.file: one.onnx for one in trained.values()}
    probes |= {probe: trained[f"probe-{probe}"].head for probe in recipe.probes}

    systems, columns = [], []
    for system_name, spec in recipe.systems.items():
        if one := trained.get(f"system-{system_name}"):
            praise = f"scores high on {system_name}" if spec.praise is None else spec.praise
            system, scores = System(system_name, praise, one.head), one.held_out
            system = replace(system, bar=bar_for(scores, table.targets >= np.mean(table.targets)) if praise else None)
        else:
            system = inherited[system_name]
            scores = np.array(
                [opinion(system, base, row, look) for row, look in zip(table.features, looks, strict=True)]
            )
        systems.append(system)
        columns.append(scores)

    matrix = np.column_stack(columns)
    # Half the rows lose their movie, so that the fuser can do without one.
    forgotten = np.outer(
        np.random.default_rng(0).random(len(matrix)) < 0.5, [needs_movie(system) for system in systems]
    )
    fuser = FUSERS[recipe.fuser]()
    if "votes" in fuser.get_params():
        fuser.set_params(votes=[spec.vote for spec in recipe.systems.values()])
    lesson = np.where(forgotten, WITHOUT_MOVIE, matrix)
    fuser = fitted(fuser, lesson, table.targets, table.groups, originals=table.originals)
    head = Head("fuser.onnx", list(recipe.systems), *calibrate(raw_scores(fuser, matrix), table.targets))
    files[head.file] = export(fuser, matrix)
    if _has_screen(base):
        log_odds = (head.slope or 1) * raw_scores(fuser, matrix) + head.offset
        probes["interest"], files[INTEREST.file] = INTEREST, _distilled_interest(table, log_odds)
    manifest = replace(base.manifest, name=name, systems=systems, probes=probes, fuser=head)
    return Bundle(replace(manifest, training_data=[*base.manifest.training_data, *training_data]), files), matrix


def _distilled_interest(table: Table, log_odds: Array) -> bytes:
    """A line through the screen's outputs that follows the new fused score, so that the shortlist shares its taste."""
    rows, line = table.matrix(INTEREST_FEATURES), Linear()
    # It starts from the screen's own log-odds, so that a few labels cannot undo what that knows.
    fit = RidgeCV(PENALTIES).fit(rows, log_odds - rows[:, 0])
    line.weights, line.bias = fit.coef_ + np.eye(1, rows.shape[1])[0], float(fit.intercept_)
    return export(line, rows)


def train_head(file: str, spec: SystemRecipe, table: Table) -> Trained:
    rows, targets, groups = table.matrix(spec.features), table.targets, table.groups
    counts = targets > 0 if spec.usable_only else np.full(len(rows), True)
    if spec.originals_only:
        counts &= [not example.degradation for example in table.examples]
    if spec.at_least is not None:
        targets = (targets >= spec.at_least).astype(float)
    if spec.spots:
        spotted = np.isin([example.degradation for example in table.examples], spec.spots)
        if not spotted.any():
            raise invalid(
                f"no row has {' or '.join(spec.spots)}; set degradations, and name any of {', '.join(DEGRADATIONS)}"
            )
        counts, targets = spotted | (targets > 0), 1.0 - spotted

    lesson, wanted = (centred(rows, groups), centred(targets, groups)) if spec.within_movies else (rows, targets)

    def fit(chosen: Array) -> Estimator:
        chosen = chosen[counts[chosen]]
        if len(np.unique(targets[chosen])) < 2:
            raise invalid("with one group held out, the others' labels are all the same; label more groups")
        try:
            return fitted(
                make_learner(spec, table.widths(spec.features), len(chosen)),
                lesson[chosen],
                wanted[chosen],
                groups[chosen],
            )
        except ValueError as error:
            raise invalid(f"cannot train {file.removesuffix('.onnx')}: {error}") from error

    held_out = np.zeros(len(rows))
    for seen, unseen in group_folds(groups):
        held_out[unseen] = raw_scores(fit(seen), rows[unseen])
    slope, offset = calibrate(held_out[counts], targets[counts])
    onnx = export(fit(np.arange(len(rows))), rows)
    return Trained(Head(file, spec.features, slope, offset), onnx, sigmoid(slope * held_out + offset))


def make_learner(spec: SystemRecipe, blocks: list[int], rows: int) -> Estimator:
    learner = LEARNERS[str(spec.learner)]().set_params(**spec.parameters)
    settings = learner.get_params()
    if "blocks" in settings:
        learner.set_params(blocks=blocks)
    if "n_neighbors" in settings:
        learner.set_params(n_neighbors=min(settings["n_neighbors"], max(rows // 3, 1)))
    plain = getattr(learner, "takes_raw_rows", False) or not (spec.standardise or spec.pca or spec.upsample)
    return learner if plain else Prepared(learner, blocks, spec.pca, spec.upsample, spec.standardise)
