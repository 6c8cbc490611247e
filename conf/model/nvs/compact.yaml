# @package model
# Our small graph network on the occupied cells of a lattice, from whole recordings and their timing.
_target_: nvs.models.Compact
brings: {dataset: mnist_5k, hardware: event_sim}
window: null      # seconds of each recording; null for all of it
views: 1          # with a window: random ones kept for each training recording
hop: null         # acquire: seconds between windows; null for the window's length
events: 4096      # the most that are kept, evenly spaced
side: 32          # cells across the sensor, or across each crop
widths: [[16], [24, 24], [48, 48], [64]]  # convolutions in each stage; 2 x 2 pooling follows
dropout: 0.2
zoom: 0.15        # augmentation: of each axis, up or down
shift: 0.08       # as a share of the frame
degrees: 6.0
keep: 0.5         # the shortest share of a recording's time
schedule:
  epochs: 30
  batch_size: 32
  learning_rate: 4.0e-3
  weight_decay: 0.05
  decay: cosine
