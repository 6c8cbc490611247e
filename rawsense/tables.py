"""What a paper's table is: cells, each with the jobs behind it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from rawsense.results import Results
from rawsense.settings import Settings
from rawsense.system import Figures, Measurement

Row = dict[str, Any]


def described(labels: Row) -> str:
    return " ".join(f"{key}={value}" for key, value in labels.items())


@dataclass(frozen=True)
class Cell:
    """One row of table.csv. Cells with equal `train` share one training."""

    labels: dict[str, Any]  # the row's own columns, such as {"kernels": 15}
    train: dict[str, Any] | None = None  # overrides as typed, such as {"model": "spc/paper"}; None quotes `paper` only
    then: Literal["eval", "acquire"] | Measurement | None = None  # a job on the trained run, which gives the figure
    options: dict[str, Any] = field(default_factory=dict)  # that job's overrides
    metric: str = "accuracy"
    extra: tuple[str, ...] = ()  # further metrics, each a column
    paper: float | None = None  # the published figure, in the metric's unit
    section: str = ""  # for a table in several parts


class Table(Settings, ABC):
    """The `table` group. A subclass's fields are its axes, which users override."""

    name: str = ""
    title: str
    note: str = ""
    seeds: Annotated[list[int], Field(min_length=1)] = [0]

    # Job keys that stand for a field, so that `model.kernels=5,10` means `table.kernels=[5,10]`.
    axes: ClassVar[dict[str, str]] = {}

    # Without it, the user's hardware keys reach only the jobs after training, so one training serves every rig.
    trains_on_hardware: ClassVar[bool] = True

    @abstractmethod
    def cells(self, given: dict[str, str]) -> Iterable[Cell]:
        """`given` holds the user's other overrides as typed, such as {"dataset": "mnist"}. Every job gets them."""

    def findings(self, rows: Sequence[Row]) -> list[str]:
        """Sentences that follow from the finished rows, such as which of the paper's claims hold."""
        return []

    def figures(self, rows: Sequence[Row], results: Sequence[Results]) -> Figures:
        """A row has its cell's labels, `paper`, and once measured the metric under its name, `low` and `high`.

        `results` has, for each row, the job of its first seed; it is empty where none finished.
        """
        return iter(())
