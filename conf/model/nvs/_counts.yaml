# @package model
_target_: nvs.models.CountImages
brings: {dataset: mnist_5k, hardware: event_sim}
window: 0.03      # seconds of each recording
views: 4          # random windows kept for each training recording
hop: null         # acquire: seconds between windows; null for the window's length
zoom: 0.1         # augmentation: the largest enlargement, and the largest shift as a share of the frame
shift: 0.08
schedule:
  epochs: 150
  batch_size: 64
  optimizer: sgd
  momentum: 0.9
  learning_rate: 1.0e-3
  weight_decay: 1.0e-4  # the paper's L2 of 1e-5, which momentum 0.9 multiplies by ten
  compile: false  # XLA lacks the image transforms
  cpu: {epochs: 2}
