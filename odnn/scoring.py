"""Scoring plates with the exact propagator, as designed or with flaws."""

from typing import Annotated

import numpy as np
from pydantic import Field

from hw.errors import UserError
from odnn.bench import Levels
from odnn.design import DARK, quantised, shifted
from odnn.network import Network, Stack
from rawsense.data.base import Split
from rawsense.results import Results
from rawsense.scoring import scored
from rawsense.settings import Settings


class Conditions(Settings):
    levels: Levels | None = None
    samples: Annotated[int, Field(ge=1, le=16)] = 1
    misalignment: Annotated[float, Field(ge=0, le=64)] = 0.0
    extreme: bool = False
    mountings: Annotated[int, Field(ge=1, le=10_000)] = 10

    def __str__(self) -> str:
        bound = "exactly" if self.extreme else "up to"
        parts = [
            f"{self.levels} levels" if self.levels else "",
            f"{self.samples} x {self.samples} samples a neuron" if self.samples > 1 else "",
            f"each plate off by {bound} {self.misalignment:g} neuron(s) on both axes" if self.misalignment else "",
        ]
        return ", ".join(filter(None, parts))


def detector_powers(network: Network, pictures: np.ndarray, conditions: Conditions, seed: int) -> np.ndarray:
    """As `Stack.powers`. With misalignment, the pictures take turns among several random mountings."""
    design = network.design
    if pictures.shape[1:] != (design.picture,) * 2:
        raise UserError(f"The run learnt pictures of {design.picture} pixels a side, not {pictures.shape[-1]}.")
    phases = quantised(network.phases, conditions.levels) if conditions.levels else network.phases
    stack = Stack.of(design, phases, conditions.samples)
    if not conditions.misalignment:
        return stack.powers(pictures)
    turns = min(conditions.mountings, len(pictures))
    draws = np.random.default_rng(seed).uniform(-1, 1, (turns, design.plates, 2))
    shifts = (np.sign(draws) if conditions.extreme else draws) * conditions.misalignment * conditions.samples
    powers = np.empty((len(pictures), len(design.corners())), np.float32)
    for turn, shift in enumerate(shifts):
        mounted = Stack(design, shifted(stack.plates, shift).astype(np.complex64))
        powers[turn::turns] = mounted.powers(pictures[turn::turns])
    return powers


def score(network: Network, test: Split, conditions: Conditions, seed: int = 0) -> Results:
    powers = detector_powers(network, test.x, conditions, seed)
    results = scored(test.y, network.probabilities(powers))
    results.metrics["efficiency"] = float(powers.sum(axis=1).mean())
    results.notes.append(f"The optics are simulated{f', with {conditions}' if str(conditions) else ''}.")
    return results


def light(network: Network, picture: np.ndarray) -> Results:
    """The intensity on each plane for one picture, and the share of its light that is left there."""
    stack = network.stack()
    planes = abs(np.concatenate(list(stack.planes(stack.objects(picture))))) ** 2
    return Results(
        arrays={
            "light/planes": planes.astype(np.float32),
            "light/share": planes.sum(axis=(1, 2)) / (planes[0].sum() + DARK),
            "light/corners": network.design.corners(),
            "light/detector": np.array(network.design.detector),
            "light/powers": stack.powers(picture)[0],
        }
    )
