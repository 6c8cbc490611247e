"""Underwater targets: each verb, and the LOFAR analysis."""

from benchmarks.case import call, verb
from benchmarks.lofar_costs import write_noise


def cases(work, scale):
    run, sound = f"run={work / 'run'}", work / "sound.wav"
    write_noise(sound, 360 * scale)
    small = [f"dataset.samples={30 * scale}", "trainer.epochs=1"]
    yield verb("train", "train", "model=lofar/paper", *small, f"out={work / 'run'}")
    yield verb("eval", "eval", run, f"out={work / 'eval'}")
    yield verb("eval of a file", "eval", run, f"input={sound}", f"out={work / 'file'}")
    yield verb("acquire", "acquire", run, f"duration={450 * scale}", f"out={work / 'acquire'}")
    yield verb("export", "export", run, f"out={work / 'export'}")
    yield verb("report", "report", run)
    setup = "from pathlib import Path; from hw.audio import open_sound; from lofar import analysis, stream"
    setup += f"; sound = open_sound(Path({str(sound)!r}))"
    for name, options in (("LOFAR", ""), ("DEMON", "frame=4.0, hop=1.0, band=[0.5, 56], demon=[1000, 2000]")):
        yield call(name, setup, f"list(stream.windows_of(sound, analysis.Analysis({options}), 11.25))")
