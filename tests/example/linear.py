"""A whole system in one file: a linear classifier of pictures. Run it with --config-dir."""

import numpy as np

from rawsense.data.images import IMAGE_SUFFIXES, ImageSet, read_image
from rawsense.files import input_files
from rawsense.scoring import classified_files
from rawsense.settings import Fraction
from rawsense.system import System


class Linear(System):
    dropout: Fraction = 0.1
    dataset_kind = ImageSet

    def data(self, run):
        return run.dataset.load()

    def build(self, run, data):
        from keras import Input, Sequential, layers

        steps = [layers.Rescaling(1 / 255), layers.Flatten(), layers.Dropout(self.dropout)]
        return Sequential([Input(data.train.x.shape[1:]), *steps, layers.Dense(len(data.classes))])

    def classify(self, run, path):
        files = input_files(path, IMAGE_SUFFIXES)
        pictures = np.stack([run.dataset.fit(read_image(file), run.model.input_shape[1]) for file in files])
        return classified_files(path, files, self.probabilities(run.model, pictures), run.classes)
