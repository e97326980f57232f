"""The jobs that fetch cells, and the names of the cache entries that each makes."""

import hashlib
from enum import StrEnum
from typing import NamedTuple

from thataway.core.geo import Box, Point
from thataway.regions.cells.grid import Cell
from thataway.regions.store.formats import FORMATS
from thataway.routes.trip import Mode

CELLS_FILE = "cells.json"
GRAPH_PREFIX = f"streets{FORMATS['streets']}-"
PREVIEW_PREFIX = "preview-"


class Layer(StrEnum):
    """The two indexes of a cell."""

    PLACES = "places"
    ADDRESSES = "addresses"
    """With the streets."""

    @property
    def prefix(self) -> str:
        return f"{self}{FORMATS['places']}-"

    def entry(self, cell: Cell) -> str:
        return f"{self.prefix}{cell}"


class IndexJob(NamedTuple):
    """Indexes cells. Where that would take long, a preview comes first: a small index that suits one query."""

    cells: tuple[Cell, ...]
    layers: tuple[Layer, ...]
    point: Point
    text: str

    @property
    def entries(self) -> list[str]:
        return [layer.entry(cell) for layer in self.layers for cell in self.cells]

    @property
    def preview(self) -> str:
        return PREVIEW_PREFIX + _digest((FORMATS["places"], *self))


class GraphJob(NamedTuple):
    """Builds one street graph over cells. Where that would take long, a preview comes first: one mode, in one box."""

    cells: tuple[Cell, ...]
    mode: Mode
    box: Box

    @property
    def entry(self) -> str:
        return GRAPH_PREFIX + _digest(self.cells)

    @property
    def entries(self) -> list[str]:
        return [self.entry]

    @property
    def preview(self) -> str:
        return PREVIEW_PREFIX + _digest((GRAPH_PREFIX, *self))


type Job = IndexJob | GraphJob


def rows_entry(type: str, cell: Cell) -> str:
    """Where a cell's rows of one of Overture's types are kept."""
    return f"{type}-rows-{cell}"


def whole_of(job: Job) -> str:
    """The same for all jobs that differ only in their previews."""
    return f"whole-{_digest(job.entries)}"


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()[:20]
