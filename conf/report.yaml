# Write the report of a run or a sweep again, from its files.
run: null         # the folder of a job or a sweep
trust: false      # let its config name code outside rawsense
