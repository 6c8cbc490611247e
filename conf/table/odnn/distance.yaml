# @package table
# Accuracy against the spacing, with the design rule (the paper's figure 8).
_target_: odnn.tables.Distance
title: Diffractive network, accuracy against the spacing
model: odnn/paper
epochs: 2
distances: [0.029, 0.032, 0.035, 0.038, 0.041, 0.044, 0.047, 0.050]
seeds: [0]
