# @package model
# The paper's comparison: G-CNN with GCN layers.
defaults: [nvs/_graph, _self_]
conv: gcn
