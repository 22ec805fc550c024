"""Tables that go to a spreadsheet and come back from one."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.atomic import atomic_path
from taptone.dsp.files.text import parse_number, read_text

SEPARATORS = ",;\t|"
MAX_ROWS_ABOVE_HEADER = 50

_FORMULA = re.compile(r"'*\s*[=+\-@]")
"""Text that a spreadsheet would run. It is written behind an apostrophe, which reading takes off again."""


@dataclass(frozen=True, slots=True)
class Row:
    """One line of a table. Columns are named in lower case, with underscores for spaces."""

    path: Path
    line: int
    cells: dict[str, str]

    def __getitem__(self, column: str) -> str:
        """The cell's text; empty if the table has no such column."""
        return self.cells.get(column, "")

    def number(self, column: str) -> float:
        value = parse_number(self[column])
        if value is None:
            raise self.error(f"{column} is {self[column]!r}, which is not a number. Correct that cell.")
        return value

    def error(self, problem: str) -> TaptoneError:
        return TaptoneError(f"{self.path}, line {self.line}: {problem}")


def read_table(path: Path, columns: Sequence[str]) -> list[Row]:
    """The rows under the header that names `columns`, whatever the separator, order and letter case.

    Titles above the header, empty rows and repeats of the header are passed over.
    """
    text = read_text(path)
    for separator in SEPARATORS:
        records = _records(path, text, separator)
        for _, cells in islice(records, MAX_ROWS_ABOVE_HEADER):
            header = _column_names(cells)
            if set(columns) <= set(header):
                return _rows(path, header, columns, records)
    raise TaptoneError(f"{path} has no header with the columns {', '.join(columns)}. Add or rename them.")


def _records(path: Path, text: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for record in reader:
            cells = [cell.strip() for cell in record]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise TaptoneError(f"{path}, line {reader.line_num}: {error}. Save it again as CSV.") from error


def _column_names(cells: list[str]) -> list[str]:
    return ["_".join(cell.casefold().split()) for cell in cells]


def _rows(
    path: Path, header: list[str], required: Sequence[str], records: Iterable[tuple[int, list[str]]]
) -> list[Row]:
    if repeated := [column for column in required if header.count(column) > 1]:
        raise TaptoneError(f"{path} has more than one column named {repeated[0]}. Remove or rename one.")
    rows = []
    for line, cells in records:
        if _column_names(cells[:1]) == header[:1] and _column_names(cells) == header:
            continue
        row = Row(path, line, dict(zip(header, map(_unguarded, cells), strict=False)))
        if any(cells[len(header) :]):
            raise row.error("there are more cells than columns. Put decimal commas and text in quotes.")
        rows.append(row)
    return rows


def _guarded(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def csv_line(cells: Iterable[object]) -> str:
    """One line of CSV, with its line ending. Text stays text in a spreadsheet, and None is an empty cell."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_guarded, cells))
    return line.getvalue()


def write_csv(
    path: Path, header: Sequence[str], rows: Iterable[Iterable[object]], *, overwrite: bool
) -> None:
    with (
        atomic_path(path, overwrite=overwrite) as temporary,
        temporary.open("w", encoding="utf-8", newline="") as file,
    ):
        file.write(csv_line(header))
        file.writelines(map(csv_line, rows))
