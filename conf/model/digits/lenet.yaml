# @package model
# Baseline: Caffe's LeNet, with the paper's preprocessing and schedule.
defaults: [/model/digits/paper@_here_, _self_]
network: lenet
side: 28
schedule:
  cpu: {epochs: 13}
