"""Fixed signed patterns, to compare learned ones with."""

from typing import Literal

import numpy as np

from hw.errors import UserError

Family = Literal["learned", "random", "hadamard", "dct", "pca"]


def walsh(order: int) -> np.ndarray:
    """The Hadamard matrix of `order`, a power of two, with its rows sorted by how often they change sign."""
    index = np.arange(order)
    rows = 1 - 2 * (np.bitwise_count(index[:, None] & index) % 2).astype(int)
    return rows[np.argsort((np.diff(rows) != 0).sum(axis=1))]


def _lowest_products(rows: np.ndarray, count: int) -> np.ndarray:
    pairs = sorted(np.ndindex(len(rows), len(rows)), key=lambda pair: (sum(pair), max(pair)))
    return np.stack([np.outer(rows[y], rows[x]) for y, x in pairs[:count]])


def fixed_patterns(family: Family, count: int, examples: np.ndarray, seed: int) -> np.ndarray:
    """`count` patterns the size of `examples` (n, size, size), lowest order first, each with a peak of 1."""
    size = examples.shape[1]
    if count > min(size * size, len(examples) if family == "pca" else count):
        raise UserError(f"These pictures have fewer than {count} {family} patterns.")
    middles = (np.arange(size) + 0.5) / size
    if family == "random":
        patterns = np.random.default_rng(seed).choice([-1.0, 1.0], (count, size, size))
    elif family == "hadamard":
        order = 1 << (size - 1).bit_length()
        patterns = _lowest_products(walsh(order)[:size, (middles * order).astype(int)], count)
    elif family == "dct":
        patterns = _lowest_products(np.cos(np.pi * np.arange(size)[:, None] * middles), count)
    else:
        vectors = np.linalg.eigh(np.cov(examples.reshape(len(examples), -1), rowvar=False)).eigenvectors
        patterns = vectors.T[::-1][:count].reshape(count, size, size)
    return (patterns / np.abs(patterns).max(axis=(1, 2), keepdims=True)).astype(np.float32)
