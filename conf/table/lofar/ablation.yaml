# @package table
# The paper's comparisons: receptive field, filter count, activation and weighting.
_target_: lofar.tables.Ablation
title: LOFAR, the feature-weighted CNN with one thing changed
note: >-
  The paper's text keeps its claims but none of its figures. A claim holds where the intervals of the two rows,
  over test samples and over seeds, do not overlap. The paper makes no claim about sum_pooling.
seeds: [0, 1, 2]
rows: [paper, small_fields, large_fields, few_filters, many_filters, tanh, relu, sum_pooling, flattened]
variants:
  paper: {}
  small_fields: {fields: [4, 3, 2]}
  large_fields: {fields: [7, 7, 5]}
  few_filters: {filters: [4, 8, 16]}
  many_filters: {filters: [16, 32, 64]}
  tanh: {activation: tanh}
  relu: {activation: relu}
  sum_pooling: {pooling: sum}
  flattened: {pooling: flatten}   # lofar/plain
claims:                           # [better, worse]
  - [small_fields, paper]
  - [paper, large_fields]
  - [many_filters, paper]
  - [paper, few_filters]
  - [paper, tanh]
  - [paper, relu]
  - [paper, flattened]
  - [paper, sum_pooling]
