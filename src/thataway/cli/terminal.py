"""Writing to a terminal, which text from maps and feeds must not be able to steer."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from thataway.core.text import clean


def say(text: str = "", style: str = "") -> None:
    Console().print(Text(clean(text), style), soft_wrap=True)


def show_table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """A heading that starts with > is of a column of numbers. With no headings shown, pass empty ones."""
    titles = [heading.removeprefix(">") for heading in headings]
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, show_header=any(titles))
    for heading, title in zip(headings, titles, strict=True):
        table.add_column(title, justify="right" if heading != title else "left", overflow="fold")
    for row in rows:
        table.add_row(*(Text("\n".join(map(clean, cell.split("\n")))) for cell in row))
    Console().print(table)
