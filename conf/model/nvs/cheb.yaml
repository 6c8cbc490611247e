# @package model
# The paper's comparison: G-CNN with ChebConv layers.
defaults: [/model/nvs/_graph@_here_, _self_]
conv: cheb
kernel: 3
