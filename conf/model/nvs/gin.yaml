# @package model
# The paper's comparison: G-CNN with GIN layers.
defaults: [/model/nvs/_graph@_here_, _self_]
conv: gin
