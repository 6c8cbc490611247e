# Write patterns, masks or a deployable model.
defaults:
  - job
  - from_run
  - _self_
