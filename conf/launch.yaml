# Internal: what Hydra's launchers are given. Each of their tasks runs one planned job.
defaults:
  - _self_
  - override hydra/job_logging: none
  - override hydra/hydra_logging: none

index: 0
hydra:
  output_subdir: null
  job:
    name: rawsense
    chdir: false
