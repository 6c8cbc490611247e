# @package model
# The paper's comparison: G-CNN with ChebConv layers.
defaults: [nvs/_graph, _self_]
conv: cheb
kernel: 3
