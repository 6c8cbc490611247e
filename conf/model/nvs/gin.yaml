# @package model
# The paper's comparison: G-CNN with GIN layers.
defaults: [nvs/_graph, _self_]
conv: gin
