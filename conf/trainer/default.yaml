# The model's own schedule: the full one on a GPU, and on a CPU a shorter one where that would take too long.
_target_: rawsense.schedule.Trainer
full: false
epochs: null          # null, here and below: the model's own
batch_size: null
learning_rate: null
optimizer: null       # adam or sgd
weight_decay: null
decay: null           # constant, cosine, inv or steps
compile: null         # with XLA
stop_at: null         # stop once validation accuracy reaches this
deterministic: false  # repeatable GPU kernels
