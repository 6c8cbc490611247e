# @package table
# Accuracy against the number of phase levels, quantised after training and in it.
_target_: odnn.tables.Levels
title: Diffractive network, accuracy against the phase levels
model: odnn/paper
epochs: null
levels: [2, 4, 8, 16, 32, 64, 128, 256]
trained_for: [2, 4, 8]
seeds: [0]
