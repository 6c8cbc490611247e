# @package table
_target_: spc.tables.Kernels
title: Accuracy against the number of kernels
note: >-
  Digits are rotated by up to 4 degrees and shifted by up to 12 pixels; Fashion-MNIST is not. The paper's text gives
  93.70 % at 15 kernels, and its other points only as "over 90", "about 95" and "about 88".
seeds: [0]
models: [spc/paper, spc/tuned]
kernels: [1, 3, 5, 7, 9, 10, 12, 15, 17, 19, 20, 25, 30]
with_relu: [15]  # kernel counts at which the paper's network is also trained with a ReLU after its kernels
