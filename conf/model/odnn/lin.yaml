# @package model
# Lin et al.: five plates of 200 x 200 at 0.4 THz, with the per-pixel MSE loss.
defaults: [/model/odnn/paper@_here_, _self_]
brings: {hardware: odnn_terahertz}
enlarge: 3
detector: 12
schedule: {epochs: 10, batch_size: 16, learning_rate: 0.05, cpu: {epochs: 1}}
