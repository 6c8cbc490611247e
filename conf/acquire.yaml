# Record and classify a stream from a simulator, a device or a file.
defaults:
  - job
  - from_run
  - input
  - _self_

duration: null    # seconds of signal; each system has its own default
record: true      # keep the raw signal
