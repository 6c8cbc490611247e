# Your own event recordings: dataset.path=FOLDER, with one folder for each class.
_target_: nvs.datasets.EventFolder
path: null
sensor: null      # [width, height]; null for the smallest that holds the training recordings
cropped: false    # each recording is a crop of its own size
symmetries: []    # changes that keep the class, for augmentation: x, y, time, contrast
validation: 0.1   # the shares cut from each class, unless FOLDER has train/, val/ and test/
test: 0.2
limit: null       # at most this many recordings in each split
