# @package table
_target_: spc.tables.Rate
title: Accuracy against picture time and speed
note: >-
  Each model is trained once, for 44 µs. Faster mirrors are taken to settle faster in proportion, and the noise in a
  picture is held constant, which flatters short pictures.
seeds: [0]
models: [spc/paper, spc/motion]
picture_times: [11.0e-6, 22.0e-6, 44.0e-6, 88.0e-6]
speeds: [2.450, 4.926, 10, 20]
objects: 2000
