"""Using a trained run in the test's own process, which saves starting one for each case."""

from pathlib import Path

from rawsense.acquisition import acquire
from rawsense.entry.compose import Composer
from rawsense.jobs.job import plan


def job_run(verb, out, config_dir=None, **overrides):
    """The `Run` of that command. Write a dot in a key as two underscores."""
    typed = {key.replace("__", "."): str(value) for key, value in overrides.items()}
    with Composer(config_dir) as composer:
        run = plan(composer.job(verb, typed), Path(out)).to_run()
    run.out = Path(out)
    run.out.mkdir(parents=True, exist_ok=True)
    return run


def acquired(out, **overrides):
    """The results of `acquire`, with its recording left in `out`."""
    run = job_run("acquire", out, **overrides)
    results, cause = acquire(run.system.acquisition(run), run.out if run.options.record else None)
    if cause:
        raise cause
    return results


def evaluated(out, **overrides):
    run = job_run("eval", out, **overrides)
    return run.system.classify(run, run.options.input)
