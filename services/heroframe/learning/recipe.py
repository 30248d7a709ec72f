"""A recipe: which systems a bundle has, how each is learnt, and what fuses them."""

import tomllib
from pathlib import Path
from typing import Any, Self

from pydantic import (
    BaseModel,
    ConfigDict,
    NonNegativeFloat,
    PositiveInt,
    ValidationError,
    field_validator,
    model_validator,
)

from heroframe.errors import HeroframeError, Reason, invalid
from heroframe.features import DESCRIPTORS
from heroframe.features.shot import POOLED, SHOT_DESCRIPTORS
from heroframe.learning.fusers import FUSERS
from heroframe.learning.learners import LEARNERS
from heroframe.learning.textfiles import read_text

_SHIPPED = Path(__file__).with_name("recipes")
_NEEDS = {"face-heuristic": ["faces"], "resnet": ["pixels"]}


def _known(kind: str, name: str, names: Any) -> str:
    if name not in names:
        raise ValueError(f"no {kind} is named {name!r}; use {', '.join(names)}")
    return name


class SystemRecipe(BaseModel):
    """Without a learner, the system of that name is taken from the base bundle as it is."""

    model_config = ConfigDict(extra="forbid")

    # Several are fused early: they lie side by side.
    features: list[str] = []
    learner: str | None = None
    parameters: dict[str, Any] = {}
    standardise: bool = True
    pca: PositiveInt | None = None
    upsample: bool = False
    # Learn only from how items differ from their own movie's mean.
    within_movies: bool = False
    praise: str | None = None
    # Its weight before any is learnt, for a fuser that starts from votes.
    vote: NonNegativeFloat = 1
    # Learn "is the target at least this?" in place of the target.
    at_least: float | None = None
    # Learn only from rows whose target is above zero.
    usable_only: bool = False
    # Learn nothing from spoiled copies.
    originals_only: bool = False
    # Learn to tell the usable rows from the copies that these degradations spoiled.
    spots: list[str] = []

    @model_validator(mode="after")
    def _is_possible(self) -> Self:
        for name in self.features:
            if name not in SHOT_DESCRIPTORS:
                _known("descriptor", name.removeprefix(POOLED), DESCRIPTORS)
        if bool(self.learner) != bool(self.features):
            raise ValueError("give both features and a learner, or neither")
        if self.learner:
            allowed = LEARNERS[_known("learner", self.learner, LEARNERS)]().get_params()
            for name in self.parameters:
                _known(f"parameter of {self.learner}", name, allowed)
            if self.features != _NEEDS.get(self.learner, self.features):
                raise ValueError(f"{self.learner} reads the features {_NEEDS[self.learner]}")
            if self.pca and self.learner == "graded-svm":
                raise ValueError("graded-svm keeps its features apart, so it takes no pca")
        return self


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    systems: dict[str, SystemRecipe]
    probes: dict[str, SystemRecipe] = {}
    fuser: str = "mlp"
    degradations: bool = False

    @field_validator("fuser")
    @classmethod
    def _is_a_fuser(cls, name: str) -> str:
        return _known("fuser", name, FUSERS)

    @field_validator("systems")
    @classmethod
    def _are_plain_names(cls, systems: dict[str, SystemRecipe]) -> dict[str, SystemRecipe]:
        if not systems or not all(
            name.replace("-", "_").isidentifier() and name not in ("file", "score", "random", "fusion")
            for name in systems
        ):
            raise ValueError("name at least one, in letters, digits, - and _, and none file, score, random or fusion")
        return systems


def read_recipe(name: str | Path) -> Recipe:
    """A file, or the name of a shipped recipe."""
    shipped = {path.stem: path for path in sorted(_SHIPPED.glob("*.toml"))}
    path = shipped.get(str(name), Path(name))
    if not path.exists():
        raise HeroframeError(Reason.SOURCE_NOT_FOUND, f"{name} is no file and no shipped recipe ({', '.join(shipped)})")
    try:
        return Recipe.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise invalid(f"{path}: {error}") from error
    except ValidationError as error:
        first = error.errors()[0]
        message = f"{path}: {'.'.join(map(str, first['loc']))}: {first['msg'].removeprefix('Value error, ')}"
        raise invalid(message) from error
