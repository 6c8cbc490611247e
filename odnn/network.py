"""A trained network under the exact propagator, in NumPy. Every reported accuracy comes from here."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from odnn.design import DARK, Design, class_scores, encode
from odnn.propagation import convolve, transfer_function
from rawsense.scoring import softmax

CHUNK = 1 << 16  # samples of light in flight at once, so that their padded spectra stay in the cache
MATRIX = 1 << 26  # the most entries that a transmission matrix may have


@dataclass(frozen=True)
class Stack:
    """Plates in their bench. `plates` holds complex transmissions, with a whole number of samples a neuron."""

    design: Design
    plates: np.ndarray

    @classmethod
    def of(cls, design: Design, phases: np.ndarray, samples: int = 1) -> "Stack":
        return cls(design, np.exp(1j * phases).astype(np.complex64).repeat(samples, 1).repeat(samples, 2))

    @property
    def samples(self) -> int:
        return self.plates.shape[-1] // self.design.size

    @cached_property
    def _transfer(self) -> np.ndarray:
        return transfer_function(self.design.response(self.samples)).astype(np.complex64)

    def objects(self, pictures: np.ndarray) -> np.ndarray:
        real, imaginary = encode(pictures.astype(np.float32), self.design.encoding)
        return real if imaginary is None else real + 1j * imaginary

    def planes(self, objects: np.ndarray) -> Iterator[np.ndarray]:
        """The field behind the objects, then as it reaches each plate, then on the detector plane."""
        placement = self.design.placement().repeat(self.samples, axis=0)
        yield (light := placement @ objects @ placement.T)
        for plate in (1, *self.plates):
            yield (light := convolve(light * plate, self._transfer))

    def _on_detectors(self, objects: np.ndarray) -> np.ndarray:
        rows, columns = self.design.detector_samples(self.samples)
        *_, light = self.planes(objects)
        return light[:, rows, columns].reshape(len(objects), -1)

    def _arriving(self, objects: np.ndarray) -> Iterator[np.ndarray]:
        """The field on the detectors, in chunks. Many objects are sums of the fields of their pixels."""
        pixels, step = objects[0].size, max(1, CHUNK // self.plates[0].size)
        outputs = len(self.design.corners()) * (self.design.detector * self.samples) ** 2
        if len(objects) <= pixels or pixels * max(outputs, pixels) > MATRIX:
            yield from (self._on_detectors(objects[start : start + step]) for start in range(0, len(objects), step))
            return
        lit = np.eye(pixels, dtype=np.float32).reshape(-1, *objects.shape[1:])
        matrix = np.ascontiguousarray(np.concatenate(list(self._arriving(lit))))
        for part in np.array_split(objects.reshape(-1, pixels), -(-len(objects) // 512)):
            yield part @ matrix if np.iscomplexobj(part) else (part @ matrix.view(np.float32)).view(np.complex64)

    def powers(self, pictures: np.ndarray) -> np.ndarray:
        """(pictures, detectors): the share of the light behind each object that reaches each detector."""
        objects, detectors = self.objects(pictures), len(self.design.corners())
        sums = [(abs(part) ** 2).reshape(len(part), detectors, -1).sum(axis=-1) for part in self._arriving(objects)]
        sent = np.sum(abs(objects) ** 2, axis=(1, 2)) * (self.design.enlarge * self.samples) ** 2
        return np.concatenate(sums) / (sent[:, None] + DARK)


@dataclass(frozen=True)
class Network:
    design: Design
    phases: np.ndarray  # (plates, size, size): delays in radians, from 0 to 2 pi
    readout: list[np.ndarray]  # the weights of `class_scores`

    def stack(self, samples: int = 1) -> Stack:
        return Stack.of(self.design, self.phases, samples)

    def probabilities(self, powers: np.ndarray) -> np.ndarray:
        return softmax(class_scores(powers, self.design.differential, self.readout))

    def arrays(self) -> dict[str, np.ndarray]:
        return {"plates/phase": self.phases} | {f"readout/{index}": part for index, part in enumerate(self.readout)}
