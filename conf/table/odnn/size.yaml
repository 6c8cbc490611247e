# @package table
# Accuracy against the neurons a side (the paper's figure 6).
_target_: odnn.tables.Size
title: Diffractive network, accuracy against the plates' size
model: odnn/paper
epochs: 1
sizes: [28, 32, 64, 128, 256]
seeds: [0]
