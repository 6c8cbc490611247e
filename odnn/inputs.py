"""`eval input=` and `acquire`: objects, camera pictures, recordings and the simulated bench."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import ImageOps

from hw.errors import UserError
from hw.recording import is_recording
from hw.stream import Source
from odnn.bench import Bench, as_built, simulated
from odnn.camera import CameraDecoder, picture_source, recorded_source
from odnn.network import Network
from odnn.scoring import Conditions, detector_powers, light
from rawsense.acquisition import decode
from rawsense.data.images import IMAGE_SUFFIXES, ImageSet, read_image
from rawsense.files import input_files
from rawsense.results import Results, Share
from rawsense.scoring import classified_files, file_labels
from rawsense.system import Acquisition, Columns, Run

OBJECTS = 200  # in a simulated acquisition without duration=


def _named(run: Run, root: Path, files: Sequence[Path], probabilities: np.ndarray, lit: np.ndarray) -> Results:
    """predictions.csv and the score. A picture that is not `lit` gets no class, and counts as wrong."""
    labels = file_labels(root, files, run.classes, run.options.labels)
    results = classified_files(root, files, probabilities, run.classes, labels)
    if not lit.all():
        for index in np.flatnonzero(~lit):
            results.rows[index] |= {"predicted": "", "confidence": 0.0}
        results.notes.append(f"{np.sum(~lit)} picture(s) are blank, dark or saturated, and got no class.")
        if (known := labels >= 0).any():
            results.arrays["predictions/predicted"][~lit[known]] = -1
            results.metrics["accuracy"] = Share.of(results.arrays["predictions/predicted"] == labels[known])
    return results


def _frames(run: Run, root: Path, files: Sequence[Path] | None, decisions: Columns) -> Results:
    if not decisions:
        return Results()
    count = len(decisions["predicted"])
    files = [root / f"frame {index}" for index in range(count)] if files is None else files[:count]
    results = _named(run, root, files, decisions["probabilities"], decisions["predicted"] >= 0)
    if saturated := decisions["saturated"].sum():
        results.notes.append(f"A detector is saturated in {saturated} picture(s). Shorten the exposure.")
    return results


def _stored(path: Path, bench: Bench, *, alike: bool) -> tuple[Source, list[Path] | None]:
    if is_recording(path):
        return recorded_source(path), None
    files = input_files(path, IMAGE_SUFFIXES)
    return picture_source(files, bench.camera, alike=alike), files


def _light_ground(pictures: np.ndarray) -> np.ndarray:
    rim = np.concatenate([pictures[:, 0], pictures[:, -1], pictures[..., 0], pictures[..., -1]], axis=1)
    return np.median(rim, axis=1) > 127


def _objects(run: Run[ImageSet, Bench], network: Network, conditions: Conditions, path: Path) -> Results:
    files, side = input_files(path, IMAGE_SUFFIXES), network.design.picture
    dark_ground = not _light_ground(run.trained.arrays["objects/examples"]).any()
    fitted, inverted, lit = [], 0, []
    for file in files:
        picture = read_image(file).convert("L")
        lit.append(len(set(picture.getextrema())) > 1)
        if dark_ground and _light_ground(run.dataset.fit(picture.resize((side, side)), side)[None])[0]:
            picture, inverted = ImageOps.invert(picture), inverted + 1
        fitted.append(run.dataset.fit(picture, side))
    pictures = np.stack(fitted)
    powers = detector_powers(network, pictures, conditions, run.options.seed)
    results = _named(run, path, files, network.probabilities(powers), np.array(lit))
    results.notes.append("The pictures went through simulated optics as objects. For camera frames: input_kind=camera.")
    if inverted:
        results.notes.append(f"{inverted} picture(s) were inverted, since the run learnt objects on a dark ground.")
    return results | light(network, pictures[:1])


def classify(run: Run[ImageSet, Bench], network: Network, conditions: Conditions, path: Path) -> Results:
    kind = run.options.input_kind or ("camera" if run.hardware.camera.corners else "object")
    if kind == "object" and not is_recording(path):
        return _objects(run, network, conditions, path)
    source, files = _stored(path, run.hardware, alike=False)
    return _frames(run, path, files, decode(source.blocks(), CameraDecoder(network, source.attrs)))


def acquisition(run: Run[ImageSet, Bench], network: Network, levels: int) -> Acquisition:
    bench, duration = run.hardware, run.options.duration
    if path := run.options.input:
        if run.options.input_kind == "object":
            raise UserError("`acquire input=` streams camera frames. For pictures of objects, use `eval input=`.")
        source, files = _stored(path, bench, alike=run.options.record)
        decoder = CameraDecoder(network, source.attrs)
        return Acquisition(source, decoder, lambda decisions: _frames(run, path, files, decisions))

    data, rng = run.system.data(run), np.random.default_rng(run.options.seed)
    run.require_classes(data.classes)
    if data.test.x.shape[-1] != network.design.picture:
        raise UserError(f"dataset={run.dataset.name} has another picture size than the run learnt.")
    stack = as_built(network, bench, levels, rng)
    test = data.test[rng.permutation(len(data.test))]
    count = max(1, round(duration * bench.camera.rate)) if duration else min(OBJECTS, len(test))
    source = simulated(stack, test.x, count, bench.camera, rng)

    def score(decisions: Columns) -> Results:
        if not decisions:
            return Results()
        labels = test.y[np.arange(len(decisions["time"])) % len(test)]
        once = slice(len(test))  # an object's second showing is no new evidence
        arrays = {f"predictions/{name}": decisions[name] for name in ("predicted", "probabilities")}
        note = (
            f"A simulated bench: {levels} levels, etches off by {bench.etch_error:.1%}, "
            f"plates off by up to {1e6 * bench.misalignment:g} µm, and a noisy {bench.camera.bits}-bit camera."
        )
        accuracy = Share.of(decisions["predicted"][once] == labels[once])
        arrays["predictions/label"] = labels
        return Results({"accuracy": accuracy, "objects": len(labels)}, arrays, [note, *data.notes])

    return Acquisition(source, CameraDecoder(network, source.attrs), score, count / bench.camera.rate)
