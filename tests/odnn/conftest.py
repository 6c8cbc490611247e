import numpy as np
import pytest

from odnn.bench import Bench, Slm
from odnn.design import Design
from odnn.network import Network


@pytest.fixture
def bench():
    return Bench(wavelength=632.8e-9, pitch=8e-6, distance=0.012, size=32, plates=2, index=1.457, slm=Slm())


@pytest.fixture
def network():
    design = Design(632.8e-9, 8e-6, 0.012, 32, 2, 6, 3, "amplitude", 10, 4, True)
    return Network(design, np.random.default_rng(0).uniform(0, 2 * np.pi, (2, 32, 32)), [np.array(2.0)])


@pytest.fixture
def pictures():
    return np.random.default_rng(1).integers(0, 256, (50, 6, 6), dtype=np.uint8)
