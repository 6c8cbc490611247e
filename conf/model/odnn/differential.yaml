# @package model
# Ours: the same three plates, an enlarged object and a pair of detectors for each class.
defaults: [/model/odnn/paper@_here_, _self_]
enlarge: 3
differential: true
objective: cross_entropy
start: lenses
jitter: 0.6
schedule: {epochs: 30, batch_size: 1024, learning_rate: 0.4, cpu: {epochs: 30}}
