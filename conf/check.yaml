# Measure and align a bench before a long run.
defaults:
  - job
  - from_run
  - _self_

duration: null    # seconds of signal for each measurement
align: false      # scan a still target, where otherwise objects pass
