"""The one training path: `Model.fit` an epoch at a time, with a checkpoint after each."""

import math
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import keras
import numpy as np
import tensorflow as tf

from hw.errors import UserError
from rawsense.checkpoint import Checkpoint
from rawsense.console import progress, say
from rawsense.data.base import Split
from rawsense.results import Results
from rawsense.schedule import Schedule


def learning_rate(schedule: Schedule, steps: int) -> Any:
    rate, kinds = schedule.learning_rate, keras.optimizers.schedules
    if schedule.decay == "cosine":
        rise = max(1, round(schedule.warmup * steps))
        return kinds.CosineDecay(rate / 10, max(1, steps - rise), warmup_target=rate, warmup_steps=rise)
    if schedule.decay == "steps" and schedule.drops:
        rates = [rate / 10**drop for drop in range(len(schedule.drops) + 1)]
        return kinds.PiecewiseConstantDecay([round(share * steps) for share in sorted(schedule.drops)], rates)
    return InverseDecay(rate, schedule.gamma, schedule.power) if schedule.decay == "inv" else rate


class InverseDecay(keras.optimizers.schedules.LearningRateSchedule):
    """Caffe's `inv` policy."""

    def __init__(self, rate: float, gamma: float, power: float) -> None:
        self.rate, self.gamma, self.power = rate, gamma, power

    def __call__(self, step: Any) -> Any:
        return self.rate * keras.ops.power(1 + self.gamma * keras.ops.cast(step, "float32"), -self.power)


def make_optimizer(schedule: Schedule, steps: int) -> keras.optimizers.Optimizer:
    rate, decay = learning_rate(schedule, steps), schedule.weight_decay or None
    if schedule.optimizer == "sgd":
        optimizer = keras.optimizers.SGD(rate, momentum=schedule.momentum, weight_decay=decay)
    else:
        optimizer = keras.optimizers.Adam(rate, beta_1=schedule.momentum, weight_decay=decay)
    # Only matrices named `kernel` decay: biases, norms, phases and patterns are not meant to shrink.
    optimizer.exclude_from_weight_decay(var_names=[r"^(?!.*kernel)"])
    return optimizer


class Batches:
    """Whole batches in an order that depends only on the seed and the epoch, so that resuming repeats it."""

    def __init__(self, split: Split, batch_size: int, seed: int) -> None:
        self.count, self.seed = len(split), seed
        self.size = min(batch_size, self.count)
        self.steps = self.count // self.size
        # The tuner's thread naps for twice as long each time, and the end of an epoch can wait for it to wake.
        untuned = tf.data.Options()
        untuned.autotune.enabled = False
        with tf.device("CPU"):
            self.order = tf.Variable(tf.zeros((self.steps, self.size), tf.int64))
            tensors = tf.nest.map_structure(tf.constant, (split.x, split.y.astype(np.int32)))
            self.dataset = (
                tf.data.Dataset.range(self.steps)
                .map(lambda step: tf.nest.map_structure(lambda x: tf.gather(x, tf.gather(self.order, step)), tensors))
                .prefetch(4)
                .with_options(untuned)
            )

    def of_epoch(self, epoch: int) -> tf.data.Dataset:
        order = np.random.default_rng([self.seed, epoch]).permutation(self.count)
        self.order.assign(order[: self.steps * self.size].reshape(self.steps, self.size))
        return self.dataset


def fit(
    model: keras.Model,
    train: Split,
    schedule: Schedule,
    *,
    loss: Any,
    validate: Callable[[], float],
    folder: Path,
    seed: int = 0,
    stop_at: float | None = None,
) -> Results:
    """Train `model`, going on from the checkpoint in `folder`, and leave it at its best validation accuracy."""
    checkpoint = Checkpoint.load(folder) or Checkpoint(schedule)
    schedule = checkpoint.schedule  # a job that moves between CPU and GPU keeps the schedule that it began
    batches = Batches(train, schedule.batch_size, seed)
    optimizer = make_optimizer(schedule, batches.steps * schedule.epochs)
    together = max(count for count in range(1, 65) if batches.steps % count == 0)
    model.compile(optimizer, loss, jit_compile=schedule.compile, steps_per_execution=together)
    optimizer.build(model.trainable_variables)
    variables = [*model.variables, *optimizer.variables]  # the layers' random state is among them
    if checkpoint.epoch:
        say(f"Resuming after epoch {checkpoint.epoch} of {schedule.epochs}.")
        checkpoint.restore(variables)
    with progress(total=schedule.epochs, initial=checkpoint.epoch, unit="epoch") as bar:
        while checkpoint.epoch < schedule.epochs and not (stop_at and checkpoint.best_accuracy >= stop_at):
            started = time.perf_counter()
            fitted = model.fit(batches.of_epoch(checkpoint.epoch), verbose=0, shuffle=False)
            if not math.isfinite(epoch_loss := fitted.history["loss"][0]):
                raise UserError(
                    f"The loss became {epoch_loss} in epoch {checkpoint.epoch + 1}. Lower the learning rate."
                )
            accuracy = validate()
            entry = {"loss": epoch_loss, "val_accuracy": accuracy, "seconds": time.perf_counter() - started}
            checkpoint.advance(entry, variables, model.get_weights)
            checkpoint.save(folder)
            print(f"epoch {checkpoint.epoch}: {entry}", flush=True)
            bar.set_postfix(loss=f"{epoch_loss:.3f}", validation=f"{accuracy:.2%}", refresh=False)
            bar.update()
    model.set_weights(checkpoint.best)
    model.compiled = False  # the saved model needs no optimiser
    del model.optimizer
    return checkpoint.results()
