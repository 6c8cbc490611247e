"""From kernels to the binary frames that a DMD shows."""

import numpy as np
from PIL import Image

from spc.rig import Rig


def split_kernels(kernels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The paper's eqs. 3 and 4: pictures P1+, P1-, P2+, ... in 0..1, and the peak that each kernel was divided by."""
    peaks = np.maximum(np.abs(kernels).max(axis=(1, 2)), 1e-30)
    normalised = kernels / peaks[:, None, None]
    return np.stack([normalised, -normalised], axis=1).clip(0).reshape(-1, *kernels.shape[1:]), peaks


def to_frames(pictures: np.ndarray, rig: Rig) -> np.ndarray:
    """Enlarge each picture onto the DMD and dither it (Floyd-Steinberg).

    The result is (count, rows, columns / 8) uint8 in the order of showing: top row first, bit 7 leftmost.
    Objects that move backwards past the reversed sequence give the forward signal, reversed in time.
    """
    cells = pictures.shape[1]
    inverse = np.linalg.inv(np.vstack([rig.placement.matrix(rig.dmd), [0, 0, 1]]))[:2] * cells
    inverse[:, 2] += cells / 2 - inverse[:, :2].sum(axis=1) / 2  # Pillow counts from a pixel's corner
    frames = []
    for picture in pictures[:: -1 if rig.reverse else 1]:
        grey = Image.fromarray(np.rint(255 * picture).astype(np.uint8))
        placed = grey.transform(rig.dmd[::-1], Image.Transform.AFFINE, tuple(inverse.flat), Image.Resampling.NEAREST)
        frames.append(np.frombuffer(placed.convert("1").tobytes(), np.uint8).reshape(rig.dmd_rows, -1))
    return np.stack(frames)


def cut_out(images: np.ndarray, rig: Rig) -> np.ndarray:
    """The objects as the rig carries them: grey, or as stencils."""
    return (images >= 128) * np.uint8(255) if rig.stencil else images
