# @package model
# The published network, trained on still pictures.
defaults: [/model/spc/_decoder, _self_]
_target_: spc.still.Paper
kernels: 15
first_relu: false   # the text has a ReLU after the kernels; the group's earlier code has none
deviation: 0.1      # of the truncated normal that all kernels start from
rotation: 4         # degrees either way, in training and test
shift: 12           # pixels of a 28-pixel field, either way
fresh: false        # draw them again at every step, not once
windows: threshold  # which windows are classified: those above the paper's threshold, or all
beta: 2
schedule: {epochs: 50, batch_size: 128, learning_rate: 0.001}
