"""Diffractive networks: each verb, and the reference propagator."""

from PIL import Image

from benchmarks.case import call, verb
from rawsense.data.images import Mnist5k


def cases(work, scale):
    run, digits, limit = f"run={work / 'run'}", work / "digits", f"dataset.limit={350 * scale}"
    digits.mkdir()
    for index, picture in enumerate(Mnist5k().load().test.x[: 20 * scale]):
        Image.fromarray(picture).save(digits / f"{index}.png")
    yield verb("train", "train", "model=odnn/differential", limit, "trainer.epochs=1", f"out={work / 'run'}")
    yield verb("eval", "eval", run, f"out={work / 'eval'}")
    yield verb("eval of files", "eval", run, f"input={digits}", f"out={work / 'files'}")
    yield verb("acquire", "acquire", run, f"duration={0.5 * scale}", f"out={work / 'acquire'}")
    yield verb("eval of a recording", "eval", run, f"input={work / 'acquire'}", f"out={work / 'replay'}")
    yield verb("check", "check", run, f"out={work / 'check'}")
    yield verb("export", "export", run, f"out={work / 'export'}")
    yield verb("report", "report", run)
    setup = f"import numpy, odnn, scipy.fft; field = numpy.ones(({10 * scale}, 128, 128))"
    for name, distance in (("far", 0.041), ("near", 0.005)):
        statement = f"odnn.propagate(field, wavelength=632.8e-9, pitch=8e-6, distance={distance})"
        yield call(f"propagate, {name}", setup, statement)
