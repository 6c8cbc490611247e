# What all data sets of sound files have.
path: null
split:
  by: vessel        # vessel (else the recording), recording, or segment, which leaks
  validation: 0.15  # the shares of each class's vessels
  test: 0.2
  folds: null       # for cross-validation: the test set is one of this many folds
  fold: 0
