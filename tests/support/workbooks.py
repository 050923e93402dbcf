"""Workbooks as openpyxl saves them, and with their XML changed to what other programs save."""

from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile

from openpyxl import Workbook

SHEET = "xl/worksheets/sheet1.xml"


def book_of(**sheets):
    book = Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book


def saved(book):
    file = BytesIO()
    book.save(file)
    return file.getvalue()


def zipped(parts):
    file = BytesIO()
    with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in parts.items():
            archive.writestr(name, content)
    return file.getvalue()


def unzipped(data):
    with ZipFile(BytesIO(data)) as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def altered(data, old, new, part=SHEET):
    parts = unzipped(data)
    assert old in parts[part]
    return zipped({**parts, part: parts[part].replace(old, new, 1)})
