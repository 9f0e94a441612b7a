"""XLSX as a stream. The libraries spool every sheet to a named file first, and send nothing until the last row."""

import datetime
import io
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from itertools import chain, islice
from typing import IO, Any, cast
from xml.sax.saxutils import escape

from exports.sheets import Row, Worksheet

MOST_ROWS = 500_000  # Further ones go on in another sheet, before this one needs ZIP64, which Excel mistrusts.
MOST_LETTERS = 32_767
_DAY_ZERO, _FIRST_DAY = datetime.datetime(1899, 12, 30), datetime.date(1900, 3, 1)
_NEEDS_CODE = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")

_OFFICE = "http://schemas.openxmlformats.org"
_MAIN = f'xmlns="{_OFFICE}/spreadsheetml/2006/main"'
_RELATION = f"{_OFFICE}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-officedocument.spreadsheetml"
_HEADING, _DATE, _MOMENT, _AMOUNT, _TEXT = range(1, 6)  # Places in `cellXfs`. Each shows in the reader's own notation.
_STYLES = f"""<styleSheet {_MAIN}>
<fonts><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf/><xf fontId="1" applyFont="1"/>
{"".join(f'<xf numFmtId="{number}" applyNumberFormat="1"/>' for number in (14, 22, 4, 49))}</cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""
_FROZEN_HEADING = """<sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" state="frozen"/>
</sheetView></sheetViews><sheetFormatPr defaultColWidth="20" defaultRowHeight="15"/>"""


class Outlet(io.RawIOBase):
    """A file that cannot seek, from which what was written can be taken."""

    def __init__(self) -> None:
        self._written: list[bytes] = []

    def write(self, content: Any) -> int:
        self._written.append(bytes(content))
        return len(content)

    def take(self) -> bytes:
        written, self._written = self._written, []
        return b"".join(written)


def chunks(sheets: Iterable[Worksheet]) -> Iterator[bytes]:
    outlet, names = Outlet(), list[str]()
    with zipfile.ZipFile(cast(IO[bytes], outlet), "w", zipfile.ZIP_DEFLATED, compresslevel=1) as package:
        for sheet in sheets:
            for rows in _sheetfuls(chain.from_iterable(sheet.batches)):
                names.append(_unused(sheet.name, names))
                with package.open(f"xl/worksheets/sheet{len(names)}.xml", "w") as part:
                    for piece in _worksheet(sheet.columns, rows):
                        part.write(piece.encode())
                        if chunk := outlet.take():
                            yield chunk
        for name, content in _other_parts(names).items():
            package.writestr(name, content)
    yield outlet.take()


def _unused(name: str, names: list[str]) -> str:
    """Return a name for a worksheet that is not taken yet and fits Excel's limit of 31 letters."""
    return name[:31] if name[:31] not in names else f"{name[:26]} {len(names) + 1}"


def _sheetfuls(rows: Iterator[Row]) -> Iterator[Iterator[Row]]:
    yield islice(rows, MOST_ROWS)
    for row in rows:
        yield chain([row], islice(rows, MOST_ROWS - 1))


def _worksheet(columns: list[str], rows: Iterable[Row]) -> Iterator[str]:
    heading = "".join(_text(column, _HEADING) for column in columns)
    yield f"<worksheet {_MAIN}>{_FROZEN_HEADING}<sheetData><row>{heading}</row>"
    for row in rows:
        yield f"<row>{''.join(['<c/>' if value is None else _CELLS[type(value)](value) for value in row])}</row>"
    yield "</sheetData></worksheet>"


def _text(text: str, style: int = _TEXT) -> str:
    """Write a text cell. Its type is never evaluated, and its style keeps it text after it is edited."""
    coded = _NEEDS_CODE.sub(lambda letter: f"_x{ord(letter[0]):04X}_", escape(text[:MOST_LETTERS]))
    return f'<c s="{style}" t="inlineStr"><is><t xml:space="preserve">{coded}</t></is></c>'


def _number(number: Decimal) -> str:
    """Write a number cell, or a text cell if a spreadsheet would round the number to its 15 digits."""
    _, digits, exponent = number.as_tuple()
    if len(digits) > 15:
        return _text(format(number, "f"))
    return f'<c s="{_AMOUNT if exponent == -2 else 0}"><v>{number}</v></c>'


def _date(day: datetime.date) -> str:
    if day < _FIRST_DAY:
        return _text(day.isoformat())
    return f'<c s="{_DATE}"><v>{day.toordinal() - _DAY_ZERO.toordinal()}</v></c>'


_CELLS: dict[type, Callable[[Any], str]] = {
    str: _text,
    Decimal: _number,
    int: "<c><v>{}</v></c>".format,
    bool: '<c t="b"><v>{:d}</v></c>'.format,
    list: lambda items: _text("\n".join(map(str, items))),
    datetime.date: _date,
    datetime.datetime: lambda moment: f'<c s="{_MOMENT}"><v>{(moment - _DAY_ZERO).total_seconds() / 86400}</v></c>',
}


def _other_parts(names: list[str]) -> dict[str, str]:
    parts = {f"worksheets/sheet{number}.xml": "worksheet" for number in range(1, len(names) + 1)}
    parts["styles.xml"] = "styles"
    types = "".join(
        f'<Override PartName="/xl/{part}" ContentType="{_TYPE}.{kind}+xml"/>'
        for part, kind in (parts | {"workbook.xml": "sheet.main"}).items()
    )
    listing = "".join(f'<sheet name="{name}" sheetId="{n}" r:id="r{n}"/>' for n, name in enumerate(names, 1))
    return {
        "xl/styles.xml": _STYLES,
        "xl/workbook.xml": f"""<workbook {_MAIN} xmlns:r="{_RELATION}"><bookViews><workbookView/></bookViews>
            <sheets>{listing}</sheets></workbook>""",
        "xl/_rels/workbook.xml.rels": _relations(parts),
        "_rels/.rels": _relations({"xl/workbook.xml": "officeDocument"}),
        "[Content_Types].xml": f"""<Types xmlns="{_OFFICE}/package/2006/content-types">
            <Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>
            <Default Extension="xml" ContentType="application/xml"/>{types}</Types>""",
    }


def _relations(parts: dict[str, str]) -> str:
    lines = "".join(
        f'<Relationship Id="r{number}" Type="{_RELATION}/{kind}" Target="{part}"/>'
        for number, (part, kind) in enumerate(parts.items(), 1)
    )
    return f'<Relationships xmlns="{_OFFICE}/package/2006/relationships">{lines}</Relationships>'
