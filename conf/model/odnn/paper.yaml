# @package model
# Xu et al.: three phase plates and ten detectors, with the per-pixel MSE loss.
_target_: odnn.system.Diffractive
brings: {dataset: mnist_5k, hardware: odnn_visible}
enlarge: 1            # neurons a side that a picture's pixel covers; the rest of the plane is dark
encoding: amplitude   # what the object modulates: amplitude or phase
detector: 6           # a detector's side, in neurons
differential: false   # a pair of detectors for each class
objective: mse        # mse (over the detector plane's pixels) or cross_entropy
start: random         # the first phases: random, or lenses that keep the light in
jitter: 0.0           # in training, warp pictures by up to this many pixels
levels: null          # train with this many phase levels
misalignment: 0.0     # in training, move each plate by up to this many neurons
electronic: 0         # units of an electronic layer after the detectors
tolerance: 0.03       # the most error that a training short cut may bring; 0 trains with the exact propagator
test:                 # the plates that are scored; these may change after training
  levels: null        # quantise them to this many levels
  samples: 1          # samples a neuron and side
  misalignment: 0.0   # move each plate by up to this many neurons, on both axes
  extreme: false      # by exactly that many
  mountings: 10       # random sets of such moves, which share the test set
schedule: {epochs: 50, batch_size: 64, learning_rate: 0.1, decay: cosine, cpu: {epochs: 5}}
