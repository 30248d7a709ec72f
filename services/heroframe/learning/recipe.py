"""A recipe: which systems a bundle has, how each is learnt, and what fuses them."""

import tomllib
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict


class SystemRecipe(BaseModel):
    """Without a learner, the system of that name is taken from the base bundle as it is."""

    model_config = ConfigDict(extra="forbid")

    features: list[str] = []
    learner: str | None = None
    parameters: dict[str, Any] = {}
    praise: str = ""
    # Learn "is the target at least this?" in place of the target.
    at_least: float | None = None
    # Learn only from rows whose target is above zero.
    usable_only: bool = False


class Recipe(BaseModel):
    model_config = ConfigDict(extra="forbid")

    systems: dict[str, SystemRecipe]
    probes: dict[str, SystemRecipe] = {}
    fuser: str = "mlp"
    degradations: bool = False


def read_recipe(path: Path) -> Recipe:
    return Recipe.model_validate(tomllib.loads(path.read_text(encoding="utf-8-sig")))
