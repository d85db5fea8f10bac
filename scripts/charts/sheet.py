"""A results CSV, as cullbench wrote it or as a spreadsheet saved it again."""

import csv
import io
import math
import re
import unicodedata
from collections.abc import Iterator

REQUIRED = ("scene", "config", "frame", "ms")
COUNTS = ("frame", "candidates", "drawn", "culled", "truly_visible", "false_culls", "lossy")
QUADS = ("candidate_quads", "drawn_quads", "culled_quads", "hidden_quads", "hidden_culled_quads")
CASTERS = ("caster_candidates", "casters", "needed_casters", "false_caster_culls")
GROUPED = re.compile(r"\d{1,3}([.,])\d{3}(\1\d{3})*")
ERROR_PREFIX = "cullbench: error: "


class InputError(Exception):
    """What is wrong with a file, for the user."""


def decode(data: bytes) -> str:
    # UTF-16 without a byte order mark can pass for UTF-8, but for its zeroes.
    place = data.find(b"\0")
    try:
        if place < 0:
            return data.decode("utf-8").removeprefix("\ufeff")
    except UnicodeDecodeError as error:
        place = error.start
    line = data.count(b"\n", 0, place) + 1
    raise InputError(f'line {line}: it is not UTF-8; save it as UTF-8 ("CSV UTF-8" in Excel)')


def split_rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    try:
        for cells in reader:
            yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"line {reader.line_num}: {error}") from error


def column_names(cells: list[str]) -> list[str]:
    return [re.sub(r"[\s-]+", "_", cell.strip().lower()) for cell in cells]


def find_table(text: str) -> list[tuple[int, dict[str, str]]]:
    """Each row under the header with its line number, whatever the delimiter and the preamble."""
    for delimiter in ",;\t|":
        rows = split_rows(text, delimiter)
        for _, cells in rows:
            names = column_names(cells)
            if set(REQUIRED) <= set(names):
                return [
                    (line, dict(zip(names, row, strict=False)))
                    for line, row in rows
                    if sum(1 for cell in row if cell.strip()) > 1 and column_names(row) != names
                ]
    raise InputError(f"found no header with the columns {', '.join(REQUIRED)}")


def decimal_mark(table: list[tuple[int, dict[str, str]]]) -> str:
    """Times nearly always have a fraction, so the last mark in them is the decimal one."""
    marks = [re.sub(r"[^.,]", "", row.get("ms", ""))[-1:] for _, row in table]
    return "," if marks.count(",") > marks.count(".") else "."


def read_number(cell: str, is_count: bool, mark: str) -> float:
    text = re.sub(r"[\s'’]|ms\s*$", "", cell).replace("−", "-")
    whole, point, fraction = text.partition(mark)
    if is_count and GROUPED.fullmatch(text) and fraction != "000":
        return float(re.sub("[.,]", "", text))
    if GROUPED.fullmatch(whole):
        whole = re.sub("[.,]", "", whole)
    if not (whole + fraction).isascii() or re.search("[.,_]", whole + fraction):
        raise ValueError(cell)
    number = float(f"{whole}.{fraction}" if point else whole)
    if not math.isfinite(number) or number < 0:
        raise ValueError(cell)
    return number


def read_name(cell: str) -> str:
    """cullbench puts an apostrophe before a name that would pass for a formula."""
    cell = unicodedata.normalize("NFC", cell)
    return cell[1:] if re.match(r"'[=+\-@\t\r]", cell) else cell.strip()


def read_rows(text: str) -> Iterator[tuple[str, str, dict[str, float]]]:
    """Each frame's scene, config, and the numbers that charts use."""
    table = find_table(text)
    mark = decimal_mark(table)
    for line, row in table:
        if not row.get("config", "cut short").strip():
            continue  # a row of totals or notes, since every frame has a config
        for name in REQUIRED:
            if name not in row or (name in ("frame", "ms") and not row[name].strip()):
                raise InputError(f"line {line}: it has no {name}")
        numbers = {}
        for name, cell in row.items():
            is_count = name in COUNTS + QUADS + CASTERS
            if cell.strip() and (is_count or name == "ms" or name.endswith("_ms")):
                try:
                    numbers[name] = read_number(cell, is_count, mark)
                except ValueError:
                    message = f'line {line}, column {name}: "{cell}" is not a number from 0 up'
                    raise InputError(message) from None
        yield read_name(row["scene"]), read_name(row["config"]), numbers
