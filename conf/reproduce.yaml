# Run every job behind a paper's table. Any other key goes to those jobs.
defaults:
  - _self_
  - table: quick

out: null         # a new folder under outputs/ if left out
