"""The one acquisition loop: source, then recording, then decoder."""

import queue
import shutil
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np

from hw.errors import UserError
from hw.recording import Journal
from hw.stream import Block, Source, beside_a_reader
from rawsense.console import progress
from rawsense.results import Results
from rawsense.system import Acquisition, Columns, Decoder

BACKLOG_BYTES = 1 << 28  # how far a live decoder may fall behind before it skips ahead


def join(parts: Iterable[Columns]) -> Columns:
    parts = [part for part in parts if part]
    names = dict.fromkeys(name for part in parts for name in part)
    return {name: np.concatenate([part[name] for part in parts if name in part]) for name in names}


def decode(blocks: Iterable[Block], decoder: Decoder) -> Columns:
    """All decisions of a stored signal."""
    return join([*map(decoder.feed, blocks), decoder.finish()])


def check_space(folder: Path, source: Source, duration: float | None) -> None:
    # Twice the signal: it is on disk in two forms while it moves into results.h5.
    needed, free = 2 * source.bytes_per_second * (duration or 0), shutil.disk_usage(folder).free
    if needed > free:
        raise UserError(
            f"Recording needs {needed / 1e9:.3g} GB in {folder}, and {free / 1e9:.3g} GB are free. "
            "Shorten duration=, choose another out=, or set record=false."
        )


def _recorded(source: Source, journal: Journal | None) -> Generator[tuple[Block, float], None, None]:
    """Each block once it is safely on disk, with the moment of its arrival."""
    with closing(source.blocks()) as blocks:
        for block in blocks:
            arrived = time.perf_counter()
            if journal:
                journal.append(block)
            yield block, arrived


def _on_thread(items: Generator[tuple[Block, float], None, None]) -> Generator[tuple[Block, float], None, None]:
    """Read a live device without ever waiting for the decoder. What the decoder must skip is still recorded."""
    waiting: queue.SimpleQueue[tuple[Block, float] | BaseException | None] = queue.SimpleQueue()
    stop = threading.Event()

    def read() -> None:
        skipped = False
        try:
            with closing(items), beside_a_reader():
                for block, arrived in items:
                    if stop.is_set():
                        break
                    # Once behind, let it catch up wholly: one long gap costs less than thousands of short ones.
                    full = waiting.qsize() * block.samples.nbytes > (0 if skipped else BACKLOG_BYTES)
                    if not full:
                        waiting.put((replace(block, gap=True) if skipped else block, arrived))
                    skipped = full
            waiting.put(None)
        except BaseException as error:
            waiting.put(error)

    reader = threading.Thread(target=read, daemon=True)
    reader.start()
    try:
        while True:
            try:
                item = waiting.get(timeout=0.2)  # without a timeout, Windows would not deliver Ctrl-C
            except queue.Empty:
                continue
            if isinstance(item, BaseException):
                raise item
            if item is None:
                return
            yield item
    finally:
        stop.set()
        reader.join()


def acquire(acquisition: Acquisition, folder: Path | None) -> tuple[Results, BaseException | None]:
    """Run to the end of the source, recording into `folder`. Also returns what cut the run short, if anything."""
    source, decoder = acquisition.source, acquisition.decoder
    if folder:
        check_space(folder, source, acquisition.duration)
    items = _recorded(source, Journal(folder, source.attrs) if folder else None)
    settled: list[Columns] = []
    recent: list[Columns] = []
    delays, end, gaps, cause = [], 0.0, 0, None
    started = time.perf_counter()
    try:
        bar = progress(total=acquisition.duration, bar_format="{l_bar}{bar}| {n:.1f} s of signal [{elapsed}]")
        with bar, closing(_on_thread(items) if source.live else items) as blocks:
            for block, arrived in blocks:
                if decisions := decoder.feed(block):
                    recent.append(decisions)
                    if source.live:  # from the last moment that each decision speaks of
                        moments = decisions.get("end", decisions.get("time", np.zeros(0)))
                        delays += list(time.perf_counter() - arrived + block.end - moments)
                if len(recent) >= 1000:  # many tiny arrays would cost more than their contents
                    settled, recent = [*settled, join(recent)], []
                bar.update(block.end - end)
                end, gaps = block.end, gaps + block.gap
    except (Exception, KeyboardInterrupt) as error:
        if not end:
            raise
        cause = error
    decisions = join([*settled, *recent, {} if cause else decoder.finish()])
    results = Results(
        {"signal_seconds": end, "realtime_factor": end / (time.perf_counter() - started), "gaps": gaps},
        {f"decisions/{name}": values for name, values in decisions.items()},
        [f"Signal was lost {gaps} time(s). No decision spans a gap."] if gaps else [],
    )
    if delays:
        results.metrics["latency_p99"] = float(np.percentile(delays, 99))
    try:
        return acquisition.score(decisions) | results, cause
    except UserError as error:  # the signal and the decisions are worth keeping without a score
        return results, cause or error
