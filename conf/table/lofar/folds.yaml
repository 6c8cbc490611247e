# @package table
# Cross-validation by vessel on real recordings, beside a linear model and the leaky split. dataset= takes your own.
_target_: lofar.tables.Folds
title: LOFAR, cross-validation
note: accuracy counts recordings, and picture_accuracy their pictures. logistic is a regression on the mean spectrum.
seeds: [0]
models: [lofar/tuned, logistic]
splits: [vessel, segment]
folds: null         # null leaves one vessel out at a time
segment_folds: 5
job:                # pictures of 3 s that do not overlap; any of these keys can be given anew
  dataset: deepship
  model.lofar.seconds: 3.0
  model.lofar.hop: 0.0125
  model.step: 3.0
