# @package model
# The electronic half alone, from a table of labelled readings.
_target_: spc.readings.FromReadings
brings: {dataset: single_pixel_readings, hardware: none}
units: [256, 256]
dropout: 0.2
schedule: {epochs: 60, batch_size: 64, learning_rate: 0.003, weight_decay: 0.05, decay: cosine}
