"""What every data set of sounds gives, and how it is split by the thing that must be new."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from hw.audio import Sound
from hw.errors import UserError
from rawsense.data.base import Dataset, stratify
from rawsense.settings import Settings

Unit = Literal["vessel", "recording", "segment"]
Portion = Annotated[float, Field(gt=0, le=0.45)]
LEAK = "The split is by segment, so test and training share recordings. This accuracy leaks, and is too high."


@dataclass(frozen=True)
class Corpus:
    classes: list[str]
    names: list[str]  # of the recordings
    labels: np.ndarray
    vessels: np.ndarray  # equal for recordings of one vessel
    sound: Callable[[int, float], Sound]  # of a recording's number, and the seconds that a simulator should make
    notes: list[str] = field(default_factory=list)
    parts: np.ndarray | None = None  # 0 training, 1 validation, 2 test, where the data set fixes them


class Splitting(Settings):
    by: Unit = "vessel"
    validation: Portion = 0.15
    test: Portion = 0.2
    folds: Annotated[int, Field(ge=2, le=10_000)] | None = None
    fold: Annotated[int, Field(ge=0)] = 0

    @model_validator(mode="after")
    def _fold_exists(self) -> Self:
        if self.fold >= (self.folds or 1):
            raise ValueError("fold counts from 0, and must be below folds")
        return self

    def groups(self, corpus: Corpus, recordings: np.ndarray) -> np.ndarray:
        """A number for each example, equal for those that must stay together."""
        keys = {"vessel": corpus.vessels[recordings], "recording": recordings, "segment": np.arange(len(recordings))}
        return np.unique(keys[self.by], return_inverse=True)[1]

    def parts(self, corpus: Corpus, recordings: np.ndarray) -> np.ndarray:
        """0, 1 or 2 for each example, given the recording that it comes from."""
        groups, labels = self.groups(corpus, recordings), corpus.labels[recordings]
        votes = np.zeros((groups.max() + 1, len(corpus.classes)), int)
        np.add.at(votes, (groups, labels), 1)
        kinds = votes.argmax(axis=1)  # a vessel may be listed under two classes
        if not self.folds:
            return stratify(kinds, [self.validation, self.test])[groups]
        if self.folds > len(kinds):
            raise UserError(f"{self.folds} folds need as many {self.by}s, and there are {len(kinds)}.")
        shuffled = np.random.default_rng(0).permutation(len(kinds))
        dealt = shuffled[np.argsort(kinds[shuffled], kind="stable")]  # class by class, so that folds share each
        parts = np.zeros(len(kinds), int)
        parts[dealt[self.fold :: self.folds]] = 2
        parts[parts == 0] = stratify(kinds[parts == 0], [self.validation], seed=self.fold)
        return parts[groups]

    def note(self) -> str:
        fold = f" The test set is fold {self.fold} of {self.folds}." if self.folds else ""
        return (LEAK if self.by == "segment" else f"The split is by {self.by}.") + fold


class SoundSet(Dataset):
    @abstractmethod
    def corpus(self) -> Corpus: ...

    def splitting(self) -> Splitting:
        return Splitting()
