"""The formats, and the limits on a file."""

from collections.abc import Sequence
from enum import StrEnum, auto

from whenbot.config.errors import BadInput
from whenbot.schedules.exchange.rows import Row, Sheet
from whenbot.schedules.exchange.spreadsheet import read_csv, write_csv
from whenbot.schedules.exchange.yaml_writing import write_yaml

MOST_BYTES = 100_000_000
MOST_ROWS = 200_000


class Format(StrEnum):
    CSV = auto()
    YAML = auto()

    @classmethod
    def of(cls, name: str) -> "Format":
        return cls.YAML if name.lower().endswith((".yaml", ".yml")) else cls.CSV

    def read(self, content: bytes, most: int = MOST_ROWS) -> Sheet:
        try:
            text = content.decode("utf-8-sig")
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            how = "In your spreadsheet, save it as “CSV UTF-8”." if self is Format.CSV else "Save it again as UTF-8."
            raise BadInput(f"Line {line} of that file is not UTF-8 text. {how}") from None
        if not text.strip():
            raise BadInput("That file is empty. It needs when, to and text: in CSV, as a header.")
        if text.startswith("```"):
            raise BadInput("That file is wrapped in ```, as in Markdown. Remove its first and last line.")
        if self is Format.CSV:
            return read_csv(text, most)
        from whenbot.schedules.exchange.yaml_reading import read_yaml

        return read_yaml(text, most)

    def write(self, rows: Sequence[Row], as_file: bool = True) -> bytes:
        if self is Format.YAML:
            return write_yaml(rows).encode()
        # Without the byte-order mark, Excel takes the file for a legacy code page.
        return write_csv(rows).encode("utf-8-sig" if as_file else "utf-8")

    def caveat(self, rows: Sequence[Row]) -> str:
        lossy = self is Format.CSV and any(row.files or row.flow for row in rows)
        return "CSV leaves out attached files and the definitions of flows. YAML holds everything." if lossy else ""


def check_size(size: int, most: int = MOST_BYTES) -> None:
    if size > most:
        raise BadInput(f"That file is larger than {most // 1_000_000} MB, which is the limit. Split it.")
