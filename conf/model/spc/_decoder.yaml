# @package model
brings: {dataset: mnist_5k, hardware: disk_sim}
patterns: learned  # or fixed ones: random, hadamard, dct, pca
memory: 2          # seconds of recent past that set the thresholds
patience: 2        # seconds after which an object that stays in the field is decided
unsure: 0.35       # below this confidence the answer is "unsure"
