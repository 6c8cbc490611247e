# Score a run on a test set, or classify the files in input=.
defaults:
  - job
  - from_run
  - input
  - _self_
