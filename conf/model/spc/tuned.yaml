# @package model
# Signed kernels as in the paper, with a better head and schedule.
defaults: [/model/spc/_decoder, _self_]
_target_: spc.still.Tuned
kernels: 15
units: [512, 512, 256]
dropout: 0
deviation: 0.02
rotation: 4
shift: 12
fresh: true
wobble: 1  # with shift: 0, small random errors of pose in training, which keep it from learning by heart
windows: all
beta: 2
schedule: {epochs: 150, batch_size: 256, learning_rate: 0.005, weight_decay: 0.1, decay: cosine}
