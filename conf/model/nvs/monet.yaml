# @package model
# The paper's comparison: G-CNN with MoNet layers.
defaults: [nvs/_graph, _self_]
conv: monet
