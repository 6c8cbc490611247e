# What jobs on a trained run add. Model, data set and hardware are the run's unless they are named.
run: null         # a folder that `train` wrote
trust: false      # let the run's config name code outside rawsense
