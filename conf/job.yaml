# What every job has.
defaults:
  - _self_
  - model: null
  - dataset: null
  - hardware: null

seed: 0
out: null         # a new folder under outputs/ if left out
device: auto      # auto, cpu or gpu
jobs_per_gpu: 1
