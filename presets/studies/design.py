"""The study file: a task and a seed, from which every participant's trials follow."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import PurePosixPath
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, model_validator

from taptone.dsp.synthesis.continua import STEPS
from taptone.presets.documents import Document, Section
from taptone.presets.rooms.library import DRY

OTHER = "other"

MOST_SOUNDS = 200
MOST_RATED_SOUNDS = 40  # 780 pairs, over an hour of listening


def sound_name(entry: str) -> str:
    """What a study's sound is called in its results: a file's name, or a built-in sound's."""
    return PurePosixPath(entry).name


class Training(Section):
    """Rounds of the 15 dry originals, with the true material shown after each answer."""

    first_rounds: int = Field(default=10, ge=0, le=20)
    rounds_before_each_block: int = Field(default=2, ge=0, le=20)
    criterion: float = Field(default=0.85, ge=0, le=1)
    attempts: int = Field(default=3, ge=1, le=10)


class MaterialTask(Section):
    """Wood, metal or glass, in a constant and in a varying room (Koumura and Furukawa 2017)."""

    label: ClassVar[str] = "Material test"

    kind: Literal["material"] = "material"
    rooms: list[str] = Field(min_length=1, max_length=6)
    circles: list[Annotated[int, Field(ge=1, le=3)]] = Field(min_length=1)
    steps: list[Annotated[int, Field(ge=0, lt=STEPS)]] = Field(min_length=1)
    blocks_per_room: int = Field(default=2, ge=1, le=3)
    gap_s: tuple[Annotated[float, Field(ge=0)], Annotated[float, Field(le=10)]] = (1.4, 1.6)
    training: Training = Field(default_factory=Training)

    @property
    def conditions(self) -> list[str]:
        """Dry, then the rooms."""
        return [DRY, *self.rooms]

    @model_validator(mode="after")
    def _check(self) -> Self:
        _refuse_repeats("rooms (dry is always included)", self.conditions)
        if self.gap_s[0] > self.gap_s[1]:
            raise ValueError("gap_s must give the shorter gap first")
        return self


class SoundsTask(Section):
    """A task on a list of sounds: built-in names, or files relative to the study file."""

    sounds: list[str] = Field(min_length=3, max_length=MOST_SOUNDS)

    @property
    def names(self) -> list[str]:
        return [sound_name(entry) for entry in self.sounds]

    @property
    def entries(self) -> list[str]:
        """Everything that is played."""
        return self.sounds

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        _refuse_repeats("sounds", map(sound_name, dict.fromkeys(self.entries)))
        _refuse_repeats("sounds", self.sounds)
        return self


class SortingTask(SoundsTask):
    """Sort the sounds into any number of groups, each with a prototype (Misdariis et al. 2010, 3.1)."""

    label: ClassVar[str] = "Free sorting"

    kind: Literal["sorting"] = "sorting"


class ChoiceTask(SoundsTask):
    """Give each sound to one of some unnamed prototypes, or to "other" (Misdariis et al. 2010, 3.2)."""

    label: ClassVar[str] = "Forced choice"

    kind: Literal["choice"] = "choice"
    prototypes: dict[Annotated[str, Field(pattern=r"^\w([\w -]{0,38}\w)?$")], str] = Field(
        min_length=2, max_length=6
    )

    @property
    def entries(self) -> list[str]:
        return [*self.sounds, *self.prototypes.values()]

    @model_validator(mode="after")
    def _check_categories(self) -> Self:
        _refuse_repeats('prototypes ("other" is always offered)', [*self.prototypes, OTHER])
        return self


class RatingTask(SoundsTask):
    """Rate every pair from very similar to very dissimilar (Misdariis et al. 2010, section 2)."""

    label: ClassVar[str] = "Dissimilarity rating"

    kind: Literal["rating"] = "rating"
    sounds: list[str] = Field(min_length=3, max_length=MOST_RATED_SOUNDS)


Task = MaterialTask | SortingTask | ChoiceTask | RatingTask


class Design(Document):
    """One study file."""

    title: str = Field(min_length=1, max_length=120)
    description: str = Field(default="", max_length=1000)
    seed: int = Field(ge=0)
    task: Task = Field(discriminator="kind")

    @property
    def fingerprint(self) -> str:
        """Changes with anything that changes the trials. The letter stops spreadsheets seeing a number."""
        content = [self.seed, self.task.kind, self.task.model_dump(mode="json", exclude_defaults=True)]
        return "x" + hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:8]


def _refuse_repeats(what: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if name.casefold() in seen:
            raise ValueError(f"{name} is listed twice in {what}")
        seen.add(name.casefold())
