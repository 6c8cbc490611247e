"""The single-pixel system beside its baselines: python -m benchmarks.spc_peers NAME [RUN].

`csv` needs nothing, `epoch` and `target` need MNIST, and `stream`, `unsynched` and `soak` a trained spc/motion as RUN.
"""

import sys
import tempfile
import timeit
from collections.abc import Iterator
from pathlib import Path

import h5py
import numpy as np

from benchmarks.case import Case, measure, resident, verb
from rawsense.data.base import Data
from rawsense.results import read_results, show
from rawsense.system import Run

TARGET = 0.937


def _paper_run() -> Run:
    from rawsense.entry.compose import Composer
    from rawsense.jobs.job import Job

    with Composer(None) as composer:
        return Job(composer.job("train", {"model": "spc/paper", "dataset": "mnist"}), Path()).to_run()


def _literal_epochs(data: Data) -> Iterator[float]:
    """Train the literal stack as a user of Keras would, and give its validation accuracy after each epoch."""
    import keras

    from benchmarks.literal import literal_stack

    keras.utils.set_random_seed(0)
    model, validation = literal_stack(), (data.validation.x, data.validation.y)
    model.compile("adam", keras.losses.SparseCategoricalCrossentropy(from_logits=True), metrics=["accuracy"])
    for _ in range(50):
        fitted = model.fit(data.train.x, data.train.y, 128, verbose=0, validation_data=validation)
        yield fitted.history["val_accuracy"][0]


def literal() -> None:
    run = _paper_run()
    any(accuracy >= TARGET for accuracy in _literal_epochs(run.system.data(run)))


def epoch() -> None:
    """The two take turns, so that a change in the machine's speed touches both alike."""
    from rawsense.training import fit

    run = _paper_run()
    system, data = run.system, run.system.data(run)
    model, literal_epochs, theirs = system.build(run, data), _literal_epochs(data), []

    def validate() -> float:
        accuracy = np.mean(system.probabilities(model, data.validation.x).argmax(-1) == data.validation.y)
        theirs.append(timeit.timeit(lambda: next(literal_epochs), "gc.enable()", number=1))
        return float(accuracy)

    schedule = system.schedule.model_copy(update={"epochs": 8})
    both = fit(model, data.train, schedule, loss=system.loss(), validate=validate, folder=WORK).arrays[
        "history/seconds"
    ]
    ours, other = np.median((both - theirs)[1:]), np.median(theirs[1:])
    print(f"An epoch: {ours:.2f} s against {other:.2f} s for the literal stack: {other / ours:.1f} times faster")


def target() -> None:
    short = ["trainer.epochs=2", "trainer.decay=cosine", "trainer.learning_rate=0.003", "trainer.compile=false"]
    ours = measure(verb("", "train", "dataset=mnist", *short, f"out={WORK}"))[0]
    theirs = measure(Case("", [sys.executable, "-m", "benchmarks.spc_peers", "literal"]))[0]
    reached = read_results(WORK).metrics["val_accuracy"]
    print(
        f"To {TARGET:.1%}: {ours:.1f} s (reached {reached:.1%}) against {theirs:.1f} s: {theirs / ours:.1f} times less"
    )


def csv() -> None:
    import pandas as pd

    import hw

    times, path = np.arange(1_000_000) / 2e6, WORK / "trace.csv"
    volts = [f",{value:.5f}\n" for value in np.random.default_rng(0).normal(size=len(times))]
    with path.open("w") as file:
        file.write("TIME,CH1\n")
        for part in range(10):
            file.writelines(
                f"{moment:.7f}{volt}" for moment, volt in zip((times + part / 2).tolist(), volts, strict=True)
            )
    ours, theirs = (
        min(timeit.repeat(lambda read=read: read(path), number=1, repeat=3)) for read in (hw.read_trace, pd.read_csv)
    )
    print(f"10 million rows: {ours:.2f} s against {theirs:.2f} s for pandas.read_csv: {ours / theirs:.2f} of its time")


def _acquire(name: str, *words: str) -> tuple[dict, int]:
    peak = measure(verb("", "acquire", *words, f"out={WORK / name}"))[1]
    return read_results(WORK / name, arrays=False).metrics, peak


def stream(run: str) -> None:
    for speed in (1.364, 4.926, 20):
        rig = [f"run={run}", f"hardware.speed={speed}"]
        made, peak = _acquire(f"made{speed}", *rig, "duration=20")
        decoded, _ = _acquire(f"decoded{speed}", *rig, f"input={WORK / f'made{speed}'}", "record=false")
        live, _ = _acquire(f"live{speed}", *rig, "duration=8", "hardware.paced=true")
        print(
            f"{speed} m/s: simulated and recorded at {made['realtime_factor']:.0f} × real time in {peak / 1e6:.0f} MB, "
            f"decoded at {decoded['realtime_factor']:.0f}, live p99 {1e3 * live['latency_p99']:.1f} ms"
        )


def unsynched(run: str) -> None:
    """A minute with 100 ppm of drift, and the same samples from a random start without their synch line."""
    synched, _ = _acquire("synched", f"run={run}", "hardware.drift=1e-4", "duration=64")
    with h5py.File(WORK / "synched/results.h5") as file:
        rate, start = file["recording"].attrs["rate"], np.random.default_rng(0).integers(100_000)
        np.save(WORK / "bare.npy", file["recording/samples"][start:][:, 0])
        labels = np.c_[file["predictions/time"][()] - start / rate, file["predictions/label"][()]]
    np.savetxt(WORK / "labels.csv", labels[labels[:, 0] > 0], "%.7f,%d", header="time,label", comments="")
    files = [f"input={WORK / 'bare.npy'}", f"input_rate={rate}", f"labels={WORK / 'labels.csv'}"]
    bare, _ = _acquire("bare", f"run={run}", *files, "record=false")
    print(f"Objects: {show(synched['object_accuracy'])} with the synch line, {show(bare['object_accuracy'])} without")


def soak(run: str) -> None:
    """Ten minutes, paced in real time."""
    sizes: list[int] = []
    words = ["acquire", f"run={run}", "hardware.paced=true", "duration=600", f"out={WORK}"]
    measure(verb("", *words), lambda process: sizes.append(resident(process)) or 0)
    with h5py.File(WORK / "results.h5") as file:
        print(f"{file['recording/samples'].shape} samples, {file['metrics/gaps'][()]:.0f} gaps")
    print("MB in each tenth of the run:", [round(max(part) / 1e6) for part in np.array_split(sizes, 10)])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        WORK = Path(folder)
        {job.__name__: job for job in (literal, epoch, target, csv, stream, unsynched, soak)}[sys.argv[1]](
            *sys.argv[2:]
        )
