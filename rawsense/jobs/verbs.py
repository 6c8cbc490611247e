"""The work of each verb, inside the job's own process."""

import sys
from collections.abc import Callable

import numpy as np

from hw.errors import UserError
from rawsense import checkpoint
from rawsense.acquisition import acquire
from rawsense.files import atomic
from rawsense.jobs.job import Job
from rawsense.results import Results
from rawsense.schedule import Trainer
from rawsense.settings import build
from rawsense.system import MODEL_FILE, Measurement, Run


class Stopped(Exception):
    """A job that was cut short, with the results that it had by then."""

    def __init__(self, results: Results, cause: BaseException) -> None:
        self.results, self.cause = results, cause


def _train(job: Job, run: Run) -> Results:
    import keras
    import tensorflow as tf

    from rawsense.backend import gpu_name
    from rawsense.training import fit

    system, trainer = run.system, build(Trainer, job.config["trainer"], "trainer")
    keras.utils.set_random_seed(run.options.seed)
    if trainer.deterministic:
        tf.config.experimental.enable_op_determinism()
    if run.options.run:
        data, model = system.fine_tuning(run)
    else:
        data = system.data(run)
        model = system.build(run, data)
    results = fit(
        model,
        data.train,
        trainer.resolve(system.schedule.for_tuning() if run.options.run else system.schedule, gpu=bool(gpu_name())),
        loss=system.loss(),
        validate=lambda: float(np.mean(system.probabilities(model, data.validation.x).argmax(-1) == data.validation.y)),
        folder=run.out,
        seed=run.options.seed,
        stop_at=trainer.stop_at,
    )
    with atomic(run.out / MODEL_FILE) as temporary:
        model.save(temporary)
    run.model, run.classes = model, data.classes
    results |= Results({"parameters": model.count_params()}, {"classes": np.array(data.classes)}, data.notes)
    run.trained = results | system.describe(run, data)
    return run.trained | system.evaluate(run, data.test)


def _eval(job: Job, run: Run) -> Results:
    if run.options.input:
        return run.system.classify(run, run.options.input)
    data = run.system.data(run)
    run.require_classes(data.classes)
    return Results(notes=data.notes) | run.system.evaluate(run, data.test)


def _acquire(job: Job, run: Run) -> Results:
    results, cause = acquire(run.system.acquisition(run), run.out if run.options.record else None)
    if cause:
        raise Stopped(_with_context(run, results), cause)
    return results


VERBS: dict[str, Callable[[Job, Run], Results]] = {
    "train": _train,
    "eval": _eval,
    "acquire": _acquire,
    "export": lambda job, run: run.system.export(run),
    "check": lambda job, run: run.system.inspect(run),
    "measure": lambda job, run: build(Measurement, job.config["measure"], "measure").measure(run),
}


def _with_context(run: Run, results: Results) -> Results:
    if not run.options.run:
        return results
    return Results({}, {"classes": np.array(run.classes)}, attrs={"schedule": run.trained.attrs["schedule"]}) | results


def _gpu() -> str | None:
    from rawsense.backend import gpu_name

    return gpu_name()


def perform(job: Job) -> Results:
    run = job.to_run()
    if run.options.device == "gpu" and not _gpu():
        raise UserError('device=gpu, but TensorFlow finds no GPU. Is the driver there, and pip install ".[gpu]" done?')
    results = _with_context(run, VERBS[job.verb](job, run))
    if job.verb in ("acquire", "check") and not run.options.input:
        results.attrs["simulated"] = run.hardware.simulated
    if "tensorflow" in sys.modules and (gpu := _gpu()):
        results.attrs["device"] = gpu
    return results


def finished(job: Job) -> None:
    """Tidy up, once the results are safely on disk."""
    (job.folder / checkpoint.FILE).unlink(missing_ok=True)
