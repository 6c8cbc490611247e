# @package table
_target_: spc.tables.Static
title: Still, unshifted pictures (the paper's Table 2)
note: The paper's text lacks the figures of this table. Every row was run here.
seeds: [0]
kernels: [15]
models: [spc/paper, spc/tuned]
patterns: [random, hadamard, dct, pca]
baselines: [linear, 3-nearest neighbours, SVM]
