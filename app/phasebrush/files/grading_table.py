"""A table that names each image's specimen, its grade or both, as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from phasebrush.errors import InputError, opening
from phasebrush.files.images import IMAGE_SUFFIXES

TABLE_SUFFIXES = (".csv", ".tsv", ".txt")
_MOST_BYTES = 20 << 20
_HEADINGS = {  # each column's headings, the best first, as letters only
    "file": ("file", "filename", "image", "imagefile", "imagename", "micrograph", "path", "name"),
    "specimen": ("specimen", "specimenid", "specimenname", "sample", "sampleid", "samplename"),
    "grade": ("grade", "class", "label"),
}
_NO_TABLE = "It must be a CSV table with rows under the headings “file” and “specimen” or “grade”."
_BLANKS = {"-", "–", "—", "?", "n/a", "#n/a", "null", "unknown"}


@dataclass(frozen=True, slots=True)
class Entry:
    line: int
    file: str
    specimen: str
    grade: str


def read_table(path: Path) -> list[Entry]:
    with opening(path):
        if path.stat().st_size > _MOST_BYTES:
            raise InputError(f"A table may have up to {_MOST_BYTES >> 20} MB.")
        try:
            entries = _entries(path.read_text("utf-8-sig"))
        except UnicodeDecodeError as error:
            raise InputError("It is not UTF-8 text: in the spreadsheet, save it as “CSV UTF-8”.") from error
        except csv.Error as error:
            raise InputError("A cell runs on and on: look for a quotation mark that is not closed.") from error
        if not entries:
            raise InputError(_NO_TABLE)
        return entries


def match_entries(entries: Sequence[Entry], images: Sequence[str], table: str) -> list[Entry | None]:
    """The row of each image, which is given by as much of its path as is known. The longest agreement counts."""
    by_name = defaultdict(list)
    for entry in entries:
        by_name[_stem(entry.file)].append(entry)
    matches = [_best_entry(by_name[_stem(image)], image, table) for image in images]
    matched: dict[Entry, str] = {}
    for row, image in zip(matches, images, strict=True):
        if row and matched.setdefault(row, image) != image:
            both = " and ".join("/".join(Path(each).parts[-2:]) for each in (matched[row], image))
            raise InputError(f"In {table}, “{row.file}” on line {row.line} could mean {both}: give its full name.")
    if not matched:
        raise InputError(f"{table} names none of these images: its first row is “{entries[0].file}”.")
    return matches


def _delimiter(text: str) -> str:
    """The sign that parts the heading “file” from the other headings."""
    for line in text.splitlines():
        pieces = re.split(r"([,;\t|])", line)
        if columns := _columns(pieces[::2]):
            return str(pieces[2 * columns["file"] + (1 if columns["file"] == min(columns.values()) else -1)])
    raise InputError(_NO_TABLE)


def _entries(text: str) -> list[Entry]:
    reader = csv.reader(io.StringIO(text), delimiter=_delimiter(text), skipinitialspace=True)
    columns: dict[str, int] = {}
    spellings: dict[str, dict[str, str]] = defaultdict(dict)  # “S1” and “s1” are one specimen
    entries = []
    for raw in reader:
        cells = [" ".join(unicodedata.normalize("NFC", cell).replace("\0", "").split()) for cell in raw]
        if found := _columns(cells):  # titles may stand above the headings, and pasted tables repeat them
            columns = found
            continue
        named = {kind: cells[index] for kind, index in columns.items() if index < len(cells)}
        if named.get("file"):
            specimen, grade = (
                "" if value.casefold() in _BLANKS else spellings[kind].setdefault(value.casefold(), value)
                for kind in ("specimen", "grade")
                for value in [named.get(kind, "")]
            )
            entries.append(Entry(reader.line_num, named["file"], specimen, grade))
    return entries


def _columns(cells: list[str]) -> dict[str, int]:
    words = [re.sub("[^a-z]", "", cell.casefold()) if not re.search(r"\d", cell) else "" for cell in cells]
    columns = {}
    for kind, headings in _HEADINGS.items():
        if heading := next((heading for heading in headings if heading in words), None):
            columns[kind] = words.index(heading)
    if "file" not in columns or len(columns) < 2:
        return {}
    if twice := [cells[index] for index in columns.values() if words.count(words[index]) > 1]:
        raise InputError(f"Two of its columns are headed “{twice[0]}”.")
    return columns


def _best_entry(entries: Sequence[Entry], image: str, table: str) -> Entry | None:
    depths = [_agreement(entry.file, image) for entry in entries]
    best = [entry for entry, depth in zip(entries, depths, strict=True) if 0 < depth == max(depths)]
    for other in best[1:]:
        if (other.specimen, other.grade) != (best[0].specimen, best[0].grade):
            raise InputError(f"In {table}, lines {best[0].line} and {other.line} disagree about {Path(image).name}.")
    return best[0] if best else None


def _agreement(written: str, image: str) -> int:
    """How many parts of two paths agree from the end. 0 if they name different files."""
    ours, theirs = _parts(written), _parts(image)
    if not (ours[-1].endswith(IMAGE_SUFFIXES) and theirs[-1].endswith(IMAGE_SUFFIXES)):
        ours[-1], theirs[-1] = _stem(written), _stem(image)
    same = [mine == other for mine, other in zip(reversed(ours), reversed(theirs), strict=False)]
    depth = [*same, False].index(False)
    from_elsewhere = re.match(r"[/\\]|[a-zA-Z]:", written)  # the folders have since been moved
    return depth if all(same) or from_elsewhere else 0


def _parts(path: str) -> list[str]:
    parts = re.split(r"[/\\]", " ".join(unicodedata.normalize("NFC", path).casefold().split()))
    return [part for part in parts if part not in ("", ".", "..")] or [""]


def _stem(path: str) -> str:
    name = _parts(path)[-1]
    return name.rpartition(".")[0] if name.endswith(IMAGE_SUFFIXES) else name
