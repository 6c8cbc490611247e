# @package model
# Ours: a small network on colour crops, with no threshold to tune.
defaults: [/model/digits/_reader@_here_, _self_]
_target_: digits.system.Compact
widths: [32, 48, 96]  # channels of each stage, which halves the side
hidden: 128
dropout: 0.1
bend: 0.08            # elastic distortion in training, as a share of half the side
empty: 0.03           # crops without a digit added for each training crop, to learn to be unsure
schedule: {epochs: 10, batch_size: 128, learning_rate: 0.004, weight_decay: 0.05, decay: cosine}
