"""The single-pixel paper's network as its text reads: a plain Keras stack of convolutions."""

import keras
from keras import layers


def literal_stack(kernels: int = 15, *, first_relu: bool = False) -> keras.Model:
    def start() -> keras.Initializer:
        return keras.initializers.TruncatedNormal(stddev=0.1)

    return keras.Sequential(
        [
            keras.Input((28, 28)),
            layers.Reshape((28, 28, 1)),
            layers.Rescaling(1 / 255),
            layers.Conv2D(
                kernels, 28, use_bias=False, activation="relu" if first_relu else None, kernel_initializer=start()
            ),
            layers.Conv2DTranspose(kernels, 9, activation="relu", kernel_initializer=start()),
            layers.Conv2D(400, 9, activation="relu", kernel_initializer=start()),
            layers.Conv2D(200, 1, activation="relu", kernel_initializer=start()),
            layers.Conv2D(100, 1, activation="relu", kernel_initializer=start()),
            layers.Conv2D(10, 1, kernel_initializer=start()),
            layers.Flatten(),
        ]
    )
