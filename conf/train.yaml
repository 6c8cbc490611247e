# Train a model, or with run= and input= fine-tune one.
defaults:
  - job
  - from_run
  - input
  - trainer: default
  - _self_

default_model: spc/paper
