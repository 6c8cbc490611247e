# @package model
# The paper's convolutions, flattened into the classifier: what it argues against.
defaults: [/model/lofar/paper@_here_, _self_]
pooling: flatten
