"""The paper's comparisons: of the methods on single digits, and of whole boards in video."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from pydantic import Field

from digits.measures import REAL_CROPS, Boards, ClassicalCrops, Crops
from rawsense.data.base import data_folder
from rawsense.tables import Cell, Row, Table

Method = Literal["compact", "paper", "lenet", "alexnet", "hog_svm", "hog_knn"]
Network = Literal["compact", "paper", "lenet", "alexnet"]
VIDEO_METRICS = ("other_states", "frames_per_second", "activations_per_minute")


def _missing(folders: Sequence[str]) -> list[str]:
    absent = [name for name in folders if not data_folder(name).is_dir()]
    return [f"Not measured, since $RAWSENSE_DATA lacks them: {', '.join(absent)}."] if absent else []


class AccuracyTable(Table):
    methods: Annotated[list[Method], Field(min_length=1)]

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        sets = [name for name, folder in REAL_CROPS.items() if data_folder(folder).is_dir()]
        for metric in ("accuracy", *sets):
            for method in self.methods:
                classical = method == "hog_svm" or method == "hog_knn"
                yield Cell(
                    {"method": method},
                    {"model": "digits/paper" if classical else f"digits/{method}"},
                    ClassicalCrops.model_validate({"sets": sets, "kind": method}) if classical else Crops(sets=sets),
                    metric=metric,
                    extra=("ms_per_digit",) if metric == "accuracy" else (),
                    paper=0.9814 if (method, metric) == ("paper", "handwritten") else None,
                    section="Test set" if metric == "accuracy" else f"Real crops: {REAL_CROPS[metric]}",
                )

    def findings(self, rows: Sequence[Row]) -> list[str]:
        scores = {row["method"]: row["handwritten"] for row in rows if "handwritten" in row}
        rivals = {method: score for method, score in scores.items() if method not in ("paper", "compact")}
        found = _missing(list(REAL_CROPS.values()))
        if "paper" in scores and rivals:
            best = max(rivals, key=lambda method: rivals[method])
            verdict = "holds" if scores["paper"] > rivals[best] else "does not hold"
            found.append(
                f"The claim that the paper's network leads on the handwritten crops {verdict} with these schedules: "
                f"{scores['paper']:.2%} against {rivals[best]:.2%} for {best}."
            )
        return found


class VideoTable(Table):
    networks: Annotated[list[Network], Field(min_length=1)]

    def cells(self, given: dict[str, str]) -> Iterator[Cell]:
        yield Cell({"network": "paper", "boards": "its own video, on a GPU"}, paper=0.9098)
        for network in self.networks:
            train = {"model": f"digits/{network}"}
            yield Cell({"network": network, "boards": "simulated video"}, train, "acquire", extra=VIDEO_METRICS)
            if data_folder("rune").is_dir():
                yield Cell(
                    {"network": network, "boards": "arena.mp4"}, train, Boards(part="video"), extra=VIDEO_METRICS
                )
                yield Cell({"network": network, "boards": "labelled frames"}, train, Boards(part="frames"))
                yield Cell({"network": network, "boards": "blank frames"}, train, Boards(part="blank"))

    def findings(self, rows: Sequence[Row]) -> list[str]:
        return _missing(["rune"])
