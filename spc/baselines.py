"""Classifiers that see the whole picture, to set a few readings against."""

from typing import Any, Literal

import numpy as np

from rawsense.results import Results, Share
from rawsense.system import Measurement, Run


class PixelBaseline(Measurement):
    method: Literal["linear", "3-nearest neighbours", "SVM"]
    needs_training = False

    def _classifier(self) -> Any:
        from sklearn.decomposition import PCA
        from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
        from sklearn.neighbors import KNeighborsClassifier
        from sklearn.pipeline import make_pipeline
        from sklearn.svm import SVC

        if self.method == "SVM":  # on the components with 85 % of the variance, which makes it ten times faster
            return make_pipeline(PCA(0.85), SVC(C=10))
        return (
            LinearDiscriminantAnalysis("lsqr", shrinkage=0.01) if self.method == "linear" else KNeighborsClassifier(3)
        )

    def measure(self, run: Run) -> Results:
        data = run.dataset.load()
        train, test = (part.x.reshape(len(part), -1) / np.float32(255) for part in (data.train, data.test))
        return Results({"accuracy": Share.of(self._classifier().fit(train, data.train.y).predict(test) == data.test.y)})
