# @package model
# Baseline: AlexNet, with the paper's preprocessing and schedule.
defaults: [/model/digits/paper@_here_, _self_]
network: alexnet
side: 99  # the paper gives none; AlexNet's own is 227, which costs five times as much
