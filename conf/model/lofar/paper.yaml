# @package model
# Wang et al.: a CNN on LOFAR pictures, with its last maps weighted by place and by entropy.
_target_: lofar.models.Convolutional
brings: {dataset: ship_tones, hardware: sonar_sim}
lofar:                  # these give pictures of 224 x 224
  frame: 0.2            # seconds in one spectrum, so its bins lie 5 Hz apart
  hop: 0.1              # seconds between spectra
  seconds: 22.5         # in one picture
  band: [5, 1120]       # Hz
  integration: null     # average the power over this many seconds for each row
  tpsw: false           # divide each row by its two-pass split-window background
  demon: null           # [low, high] in Hz: analyse the envelope of that band
step: null              # seconds between pictures; null for half a picture. It may change after training
filters: [8, 16, 32]    # of each convolution
fields: [5, 5, 3]       # their sides
stride: 4               # of the first, which gives the paper's 55 x 55
activation: sigmoid     # sigmoid, tanh or relu
pooling: weighted       # weighted, sum or flatten
levels: 16              # bins of the activation's range, for the entropy
root: 2.0               # of the spatial weights
schedule: {epochs: 6, batch_size: 32, learning_rate: 0.01, decay: cosine, compile: false}
