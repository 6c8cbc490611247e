# @package table
_target_: spc.tables.Speed
title: Moving digits (the paper's Table 1)
note: >-
  Windows above the paper's threshold are scored. Its figures were measured on a real disk with a few cut-out digits.
  Windows of one object are not independent, so the intervals are too narrow.
seeds: [0]
model: spc/paper
kernels: [5, 10, 15, 20, 25, 30]
speeds: [1.364, 2.450, 4.926]
objects: 2000     # that pass for each cell
traces_dir: null  # score recorded traces, one folder for each kernel count
