"""How long and how fast to train: the model's own schedule, with the user's changes."""

from typing import Annotated, Any, Literal

from pydantic import Field

from rawsense.settings import Fraction, NonNegative, Positive, Settings, validate

Epochs = Annotated[int, Field(ge=1, le=1_000_000)]
BatchSize = Annotated[int, Field(ge=1, le=1_000_000)]
Optimizer = Literal["adam", "sgd"]
Decay = Literal["constant", "cosine", "inv", "steps"]


class Schedule(Settings):
    """A model's full schedule: the published one, where there is a paper."""

    epochs: Epochs
    batch_size: BatchSize
    learning_rate: Positive
    optimizer: Optimizer = "adam"
    momentum: Fraction = 0.9
    weight_decay: NonNegative = 0.0  # decoupled, so `adam` with it is AdamW
    decay: Decay = "constant"
    warmup: Fraction = 0.05  # cosine: the share of all steps spent rising
    gamma: NonNegative = 1e-4  # inv: rate / (1 + gamma * step) ** power
    power: NonNegative = 0.75
    drops: list[Fraction] = []  # steps: the shares of training after which the rate falls tenfold
    compile: bool = True  # with XLA
    cpu: dict[str, Any] = {}  # what changes on a CPU, where the full schedule would take too long

    def for_tuning(self) -> "Schedule":
        """Short and gentle, for going on from a trained model with a little data."""
        gentle = {"learning_rate": min(self.learning_rate, 1e-3), "decay": "cosine", "weight_decay": 0.0}
        return self.model_copy(update=gentle | {"epochs": 20, "batch_size": 64, "cpu": {}})

    def __str__(self) -> str:
        return f"{self.epochs} epochs, batch {self.batch_size}, {self.optimizer} {self.learning_rate:g} {self.decay}"


class Trainer(Settings):
    """The `trainer` group. A value left at null is the model's own."""

    name: str = ""
    full: bool = False  # the full schedule on a CPU too
    epochs: Epochs | None = None
    batch_size: BatchSize | None = None
    learning_rate: Positive | None = None
    optimizer: Optimizer | None = None
    weight_decay: NonNegative | None = None
    decay: Decay | None = None
    compile: bool | None = None
    stop_at: Fraction | None = None  # stop once validation accuracy reaches this
    deterministic: bool = False  # repeatable GPU kernels, which TensorFlow lacks for some operations

    def resolve(self, schedule: Schedule, *, gpu: bool) -> Schedule:
        chosen = self.model_dump(include=set(Schedule.model_fields), exclude_none=True)
        shortened = {} if gpu or self.full else schedule.cpu
        return validate(Schedule, schedule.model_dump() | shortened | chosen | {"cpu": {}}, "model.schedule")
