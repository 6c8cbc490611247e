"""What the networks are measured against: the likelihood-ratio detector, and cross-validation with a linear model."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np

from hw.errors import UserError
from lofar.analysis import Analysis, decibels
from lofar.corpus import LEAK, Unit
from lofar.examples import divided, pictures_of
from lofar.simulated import SNR_BAND, Tones
from lofar.stream import Frames
from lofar.system import Sonar, recording_accuracy
from rawsense.console import progress
from rawsense.data.base import Data
from rawsense.results import Results
from rawsense.schedule import Trainer
from rawsense.scoring import scored, softmax
from rawsense.settings import Count
from rawsense.system import Measurement, Run

HANN_BANDWIDTH = 1.5  # bins of noise that the window lets in


def line_strengths(tones: Tones, analysis: Analysis) -> np.ndarray:
    """(classes, frequencies): each line's power over the noise's in the bin nearest to it, and 0 elsewhere."""
    strengths = np.zeros((len(tones.lines), len(analysis.frequencies)))
    for label, name in enumerate(sorted(tones.lines)):
        centred = 10 ** (tones.snr / 10) / len(tones.lines[name]) * SNR_BAND * analysis.frame / HANN_BANDWIDTH
        for line in tones.lines[name]:
            offsets = (analysis.frequencies - line) * analysis.frame
            if abs(off := offsets[nearest := np.abs(offsets).argmin()]) <= 0.5:
                strengths[label, nearest] += centred * (np.sinc(off) / (1 - off**2)) ** 2
    return strengths


def log_likelihood_ratios(power: np.ndarray, strengths: np.ndarray) -> np.ndarray:
    """For each class, the sum over frames and lines of ln I0(2 sqrt(s P)) - s.

    That is the Rice density over the exponential one, for a line of strength s and unknown phase in each frame.
    P is the power over the noise's, whose level is read from the bins away from every line.
    """
    from scipy.special import i0e

    used = strengths.any(axis=0)
    free = np.convolve(used, np.ones(3), "same") == 0
    noise = power[:, free if free.any() else ~free].mean(axis=1, keepdims=True)
    labels, bins = np.nonzero(strengths)
    argument = 2 * np.sqrt(strengths[labels, bins] * power[:, bins] / np.maximum(noise, 1e-20))
    terms = (np.log(i0e(argument)) + argument - strengths[labels, bins]).sum(axis=0)
    return np.bincount(labels, terms, len(strengths))


class LikelihoodRatio(Measurement):
    """The noncoherent detector that knows every class's frequencies and the SNR, on the networks' test frames."""

    needs_training = False

    def measure(self, run: Run) -> Results:
        assert isinstance(run.system, Sonar)
        if not isinstance(run.dataset, Tones) or (analysis := run.system.lofar).demon:
            raise UserError("The likelihood-ratio detector needs the known lines of dataset=ship_tones, without DEMON.")
        corpus, strengths = run.dataset.corpus(), line_strengths(run.dataset, analysis)
        rows, ratios = np.flatnonzero(corpus.parts == 2), []
        for row in progress(rows, unit="sound"):
            sound = corpus.sound(row, analysis.seconds)
            power = Frames(analysis, sound.rate, 1).feed(next(sound.blocks()).samples, last=True)
            ratios.append(log_likelihood_ratios(power, strengths))
        found = Results(arrays={"classes": np.array(corpus.classes)}, notes=corpus.notes)
        return found | scored(corpus.labels[rows], softmax(np.array(ratios)))


def _logistic(data: Data) -> np.ndarray:
    """Logistic regression on the standardised mean spectrum in dB. It chooses nothing, so it learns from both sets."""
    from sklearn.linear_model import LogisticRegression
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    def spectra(pictures: np.ndarray) -> np.ndarray:
        return np.array([10 * np.log10((10 ** (decibels(grey) / 10)).mean(axis=0)) for grey in pictures])

    known = (data.train, data.validation)
    model = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000))
    model.fit(np.concatenate([spectra(split.x) for split in known]), np.concatenate([split.y for split in known]))
    return model.predict_proba(spectra(data.test.x))


class CrossValidation(Measurement):
    """Every picture is classified once, by a model that was trained without its fold."""

    learner: Literal["network", "logistic"]
    by: Unit
    folds: Count | None  # None leaves one out
    trainer: Trainer = Trainer()

    needs_training = False

    def _network(self, run: Run, data: Data) -> tuple[np.ndarray, str]:
        import keras

        from rawsense.backend import gpu_name
        from rawsense.training import fit

        keras.utils.clear_session()
        keras.utils.set_random_seed(run.options.seed)
        system, held = run.system, data.validation
        model, schedule = system.build(run, data), self.trainer.resolve(system.schedule, gpu=bool(gpu_name()))

        def validate() -> float:
            return float(np.mean(system.probabilities(model, held.x).argmax(axis=1) == held.y))

        with TemporaryDirectory(dir=run.out) as folder:
            seed, loss = run.options.seed, system.loss()
            fit(model, data.train, schedule, loss=loss, validate=validate, folder=Path(folder), seed=seed)
        return system.probabilities(model, data.test.x), str(schedule)

    def measure(self, run: Run) -> Results:
        assert isinstance(system := run.system, Sonar)
        corpus = run.dataset.corpus()
        pictures, notes = pictures_of(corpus, np.arange(len(corpus.labels)), system.lofar, system.interval)
        if not len(pictures):
            raise UserError(" ".join(notes))
        splitting = run.dataset.splitting().model_copy(update={"by": self.by})
        groups = int(splitting.groups(corpus, pictures.recordings).max()) + 1
        folds = min(self.folds or groups, groups)
        probabilities, attrs = np.zeros((len(pictures), len(corpus.classes))), {}
        for fold in progress(range(folds), unit="fold"):
            parts = splitting.model_copy(update={"folds": folds, "fold": fold}).parts(corpus, pictures.recordings)
            data = divided(pictures, parts, corpus.classes)
            if self.learner == "logistic":
                probabilities[parts == 2] = _logistic(data)
            else:
                probabilities[parts == 2], attrs["schedule"] = self._network(run, data)
        results = scored(pictures.y, probabilities)
        whole = recording_accuracy(pictures, probabilities)
        results.metrics = {"accuracy": whole, "picture_accuracy": results.metrics["accuracy"], "folds": folds}
        notes = corpus.notes + notes + [LEAK] * (self.by == "segment")
        return results | Results(arrays={"classes": np.array(corpus.classes)}, notes=notes, attrs=attrs)
