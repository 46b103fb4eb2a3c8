"""The settings of the likeness route: a case's fixed `Profile`, and the `Tuning` of one search."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from enum import StrEnum
from math import inf, isfinite
from numbers import Real
from typing import Any, Self

from tiepoint.engine.errors import SettingError

PCA_SIZES = (128, 64, 32)


class Method(StrEnum):
    """What orders the results."""

    COMBINED = "combined"  # verified matches first, then geometry, both papers and colour
    MULTICUE = "multicue"  # Semi-Relative Entropy of SIFT and LSSD pyramids alone
    PSC = "psc"  # Product Sparse Coding alone


class Pooling(StrEnum):
    """How the sparse codes of a picture's points become one."""

    AVERAGE = "average"
    MAX = "max"


class FirstStage(StrEnum):
    """The part of the sparse code that makes the first cut."""

    GLOBAL = "global"
    LOCAL = "local"


@dataclass(frozen=True)
class _Settings:
    def to_json(self) -> dict[str, Any]:
        return {name: str(value) if isinstance(value, StrEnum) else value for name, value in asdict(self).items()}

    @classmethod
    def from_json(cls, values: Mapping[str, Any]) -> Self:
        if unknown := values.keys() - {field.name for field in fields(cls)}:
            raise SettingError(f"There is no setting called {', '.join(sorted(unknown))}.")
        return cls(**values)

    def _choose(self, name: str, choices: type[StrEnum]) -> None:
        value = getattr(self, name)
        if value not in list(choices):
            raise SettingError(f"The {name.replace('_', ' ')} must be one of {', '.join(choices)}, not {value!r}.")
        object.__setattr__(self, name, choices(value))

    def _limit(self, name: str, title: str, lowest: float, highest: float) -> None:
        value = getattr(self, name)
        if not isinstance(value, Real) or not (isfinite(value) and lowest <= float(value) <= highest):
            span = f"from {lowest} to {highest}" if highest < inf else f"of {lowest} or more"
            raise SettingError(f"{title} must be a number {span}, not {value!r}.")
        object.__setattr__(self, name, float(value))


@dataclass(frozen=True)
class Profile(_Settings):
    """What is extracted from each picture. It is fixed when a case is made."""

    colour: bool = True  # a colour histogram, as a second global cue
    daisy: bool = False  # DAISY, as a second local cue; it costs more time than it earns
    dimensions: int = 128  # of each sparse code, after PCA
    pooling: Pooling = Pooling.AVERAGE

    def __post_init__(self) -> None:
        self._choose("pooling", Pooling)
        for cue in ("colour", "daisy"):
            if not isinstance(getattr(self, cue), bool):
                raise SettingError(f"The setting {cue} must be true or false, not {getattr(self, cue)!r}.")
        if not isinstance(self.dimensions, int) or self.dimensions not in PCA_SIZES:
            raise SettingError(f"The PCA size must be 128, 64 or 32, not {self.dimensions!r}.")


@dataclass(frozen=True)
class Tuning(_Settings):
    """How one search orders what it measured. Changing it needs no extraction. The defaults are the papers'."""

    method: Method = Method.COMBINED
    sift_weight: float = 0.65  # a: 0 is texture layout (LSSD), 1 is local detail (SIFT)
    global_weight: float = 0.3  # w: 0 is the picture's parts, 1 is the picture as a whole
    stage_percentage: float = 70.0  # of the case, kept by the first stage
    first_stage: FirstStage = FirstStage.GLOBAL
    stage_threshold: float | None = None  # the largest distance kept by the first stage; replaces the percentage
    final_percentage: float = 100.0  # of the first stage's pictures, kept by the second
    final_threshold: float | None = None  # the largest distance kept by the second stage; replaces the percentage

    def __post_init__(self) -> None:
        self._choose("method", Method)
        self._choose("first_stage", FirstStage)
        self._limit("sift_weight", "The SIFT weight a", 0, 1)
        self._limit("global_weight", "The global weight w", 0, 1)
        self._limit("stage_percentage", "The stage percentage", 1, 100)
        self._limit("final_percentage", "The final percentage", 1, 100)
        if self.stage_threshold is not None:
            self._limit("stage_threshold", "The stage threshold", 0, inf)
        if self.final_threshold is not None:
            self._limit("final_threshold", "The final threshold", 0, inf)


@dataclass(frozen=True)
class Preset:
    """A tuning for one kind of task."""

    name: str
    purpose: str
    tuning: Tuning


PRESETS = (
    Preset("Balanced", "The settings that both papers recommend.", Tuning()),
    Preset(
        "Whole picture",
        "Resized, recompressed or filtered pictures that keep their framing.",
        Tuning(sift_weight=0.5, global_weight=0.7, stage_percentage=30),
    ),
    Preset(
        "Parts and objects",
        "Crops, insets and objects in new surroundings, whatever the picture looks like as a whole.",
        Tuning(sift_weight=0.85, global_weight=0.05, stage_percentage=100),
    ),
    Preset(
        "Same place",
        "Other shots of a scene, from another spot or angle.",
        Tuning(sift_weight=0.65, global_weight=0.4, stage_percentage=90),
    ),
)

# What each cue of a ranked match is called where people read it.
CUE_TITLES = {
    "geometry": "Tie points",
    "sift": "Local detail",
    "lssd": "Texture layout",
    "local": "Parts",
    "global": "Whole picture",
    "colour": "Colour",
}
