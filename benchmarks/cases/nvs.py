"""Event cameras: each verb, the readers and the classifier."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.case import Case, call, verb
from benchmarks.nvs_readers import write_files


def cases(work: Path, scale: int) -> Iterator[Case]:
    binary, dat = write_files(work, 500_000 * scale)
    (work / "short").mkdir()
    short = write_files(work / "short", 500 * scale)[0]
    for path in (binary, dat):
        yield call(f"read_events {path.suffix}", "import hw", f"hw.read_events({str(path)!r})")
    run, quick = work / "compact", ["trainer.epochs=1", "trainer.compile=false"]
    yield verb("train compact", "train", "model=nvs/compact", f"dataset.limit={100 * scale}", *quick, f"out={run}")
    yield verb("train rgcnn", "train", "model=nvs/rgcnn", f"dataset.limit={32 * scale}", *quick, f"out={work}/rgcnn")
    yield verb("eval a file", "eval", f"run={run}", f"input={short}", f"out={work}/eval")
    yield verb("acquire simulated", "acquire", f"run={run}", f"duration={6 * scale}", f"out={work}/simulated")
    yield verb("acquire a file", "acquire", f"run={run}", f"input={dat}", f"out={work}/file")
    yield verb("export", "export", f"run={run}", f"out={work}/export")
    setup = f"from nvs.classify import Classifier; classify = Classifier.load({str(run)!r})"
    statement = f"classify({str(short)!r})"
    yield call("Classifier, warm", f"{setup}; {statement}", statement)
