"""`sweep.json`: which jobs in a folder make up its table."""

import json
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from hw.errors import UserError
from rawsense.files import write_text
from rawsense.jobs.folder import refuse_foreign_files
from rawsense.results import FORMAT_VERSION

FILE = "sweep.json"


@dataclass(frozen=True)
class Entry:
    """A row of the table, before its figures are read."""

    labels: dict[str, Any]
    folders: list[str]  # a job for each seed
    metric: str = "accuracy"
    extra: list[str] = field(default_factory=list)
    paper: float | None = None
    section: str = ""


@dataclass
class Sweep:
    verb: str
    keys: list[str] = field(default_factory=list)  # a plain sweep: the keys that its commands set
    table: dict[str, Any] | None = None  # `reproduce`: the table's config and rows
    entries: list[Entry] = field(default_factory=list)
    format_version: int = FORMAT_VERSION

    @staticmethod
    def exists(folder: Path) -> bool:
        return (folder / FILE).is_file()

    @classmethod
    def load(cls, folder: Path) -> "Sweep":
        try:
            return TypeAdapter(cls).validate_json((folder / FILE).read_bytes())
        except ValidationError as error:
            raise UserError(f"{folder / FILE} is damaged: {error.errors()[0]['msg']}") from error

    @property
    def kind(self) -> str:
        return f"table={self.table.get('name')}" if self.table else f"a sweep of `{self.verb}`"

    def save(self, folder: Path) -> None:
        """Start a sweep in `folder`, or grow the one that is there."""
        if not self.exists(folder):
            refuse_foreign_files(folder)
        elif (earlier := self.load(folder)).kind != self.kind:
            raise UserError(f"{folder} holds {earlier.kind}. Choose another out=.")
        else:
            self.keys = list(dict.fromkeys(earlier.keys + self.keys))
        write_text(folder / FILE, json.dumps(TypeAdapter(Sweep).dump_python(self), indent=1))
