# @package table
# FLOPs by the paper's formulas, size, and the measured time for one recording.
_target_: nvs.tables.Cost
title: Event cameras, cost of one recording
note: >-
  gflops follows the paper's formulas, and executed_gflops counts the matrix products that run, padding included.
  Times are warm medians from the file (or from simulated events) to the class. The paper's figures are second-hand.
seeds: [0]
models: [nvs/vgg19, nvs/inception, nvs/resnet50, nvs/gcnn, nvs/rgcnn, nvs/compact]
recordings: 100   # test recordings that are timed and counted
paper: {nvs/resnet50: 3.87, nvs/rgcnn: 0.79}
