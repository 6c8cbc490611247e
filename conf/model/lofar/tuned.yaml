# @package model
# Ours: it integrates power over time, and keeps where each line lies.
_target_: lofar.models.Integrating
brings: {dataset: ship_tones, hardware: sonar_sim}
lofar:                  # the paper model's power frames
  frame: 0.2            # seconds in one spectrum, so its bins lie 5 Hz apart
  hop: 0.1              # seconds between spectra
  seconds: 22.5         # in one picture
  band: [5, 1120]       # Hz
  integration: 5.6      # average the power over this many seconds for each row
  tpsw: false           # divide each row by its two-pass split-window background
  demon: null           # [low, high] in Hz: analyse the envelope of that band
step: null              # seconds between pictures; null for half a picture. It may change after training
filters: 8              # line detectors beside the mean spectrum; 0 for none
tolerance: 4            # bins that a line may drift within one detector's cell
dropout: 0.5            # of the detectors' cells
sparsity: 0.002         # L1 penalty of the last layer
schedule: {epochs: 20, batch_size: 32, learning_rate: 0.01, decay: cosine, compile: false}
