# @package model
# The paper's optics and ten detectors, trained with cross-entropy on large batches.
defaults: [/model/odnn/paper@_here_, _self_]
objective: cross_entropy
schedule: {epochs: 6, batch_size: 512, learning_rate: 0.5, cpu: {epochs: 6}}
