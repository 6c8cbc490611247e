_target_: nvs.datasets.Published
cropped: false    # each recording is a crop of its own size
symmetries: []    # changes that keep the class, for augmentation: x, y, time, contrast
validation: 0.1   # of each class's training files
test: 0.2         # of each class, where the set has no split of its own
limit: null       # at most this many recordings in each split
