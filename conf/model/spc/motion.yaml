# @package model
# Binary pictures learned through a model of the moving rig, with one decision for each object.
defaults: [/model/spc/_decoder, _self_]
_target_: spc.motion.Motion
pictures: 30
resolution: 28         # cells across a picture
max_speed: 20          # it learns every speed from 0 to this
scale_spread: 0.05     # standard deviations of the misalignment that it trains with:
offset_spread: 0.035   # of the scale, and across the track as a share of the field
distortion: 1          # how much the training objects are turned, slanted and bent
units: [512, 512, 256]       # the head for one window
pass_units: [512, 256, 256]  # the head for three windows of one pass
joint: true            # false: decide by the single windows alone
schedule: {epochs: 100, batch_size: 256, learning_rate: 0.004, weight_decay: 0.05, decay: cosine}
