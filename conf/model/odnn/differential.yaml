# @package model
# Ours: the same three plates, an enlarged object and a pair of detectors for each class.
defaults: [/model/odnn/paper@_here_, _self_]
enlarge: 3
differential: true
objective: cross_entropy
start: lenses
jitter: 1.0
misalignment: 0.2   # with the jitter, this keeps the plates from learning the pictures by heart
schedule: {epochs: 80, batch_size: 1024, learning_rate: 0.3, cpu: {epochs: 80}}
