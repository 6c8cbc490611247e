# The model's full schedule, on a CPU too. For a published model it is the paper's.
defaults: [default, _self_]
full: true
