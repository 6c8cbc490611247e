# @package model
# The published network of four convolutions, on binarised, deskewed and centred crops.
defaults: [/model/digits/_reader@_here_, _self_]
_target_: digits.system.Published
network: paper
side: 116  # of the network's input
schedule:
  epochs: 13  # 20,000 steps on the paper's 97,792 pictures
  batch_size: 64
  optimizer: sgd
  learning_rate: 0.01
  momentum: 0.9
  decay: inv
  gamma: 0.0001
  power: 0.75
  cpu: {epochs: 1, compile: false}  # on a CPU, XLA makes these large convolutions six times slower
