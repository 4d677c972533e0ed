import datetime
import random
from pathlib import Path

import openpyxl
import pytest

from edge.errors import SkinreadError
from edge.tables import files, parse_table, read_table

COLUMNS = ("id", "name", "size_mm")
CLEAN = "id,name,size_mm\n00123,Gräser,4.5\n7,cow’s milk,\n"
VALUES = [("00123", "Gräser", 4.5), ("7", "cow’s milk", None)]


def values(path):
    return [(r.text("id"), r.text("name"), r.number("size_mm", "mm")) for r in read_table(path, COLUMNS)]


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_encodings(tmp_path, encoding):
    (tmp_path / "t.csv").write_bytes(CLEAN.encode(encoding))
    assert values(tmp_path / "t.csv") == VALUES


@pytest.mark.parametrize("name", ["cacahuète", "Ambroisie à feuilles", "amêndoa e avelã", "Bjørk", "piñón"])
def test_a_few_western_accents_are_not_taken_for_another_code_page(tmp_path, name):
    (tmp_path / "t.csv").write_bytes(f"id;name;size_mm\n1;{name};2\n".encode("cp1252"))
    assert values(tmp_path / "t.csv") == [("1", name, 2)]


@pytest.mark.parametrize(("name", "encoding"), [("арахис", "cp1251"), ("ισταμίνη", "cp1253")])
def test_another_code_page_is_refused_and_not_garbled(tmp_path, name, encoding):
    (tmp_path / "t.csv").write_bytes(f"id;name;size_mm\n1;{name};2\n".encode(encoding))
    with pytest.raises(SkinreadError, match="code page"):
        values(tmp_path / "t.csv")


@pytest.mark.parametrize(
    "text",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", ";").replace("4.5", "4,5"),
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Clinic A; name, id and size\n\n" + CLEAN,
        "Monday, 3 May\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("\n", "\n,,\n\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("id,name,size_mm", ' ID , "Name" ,"Size\n(mm)"'),
        CLEAN.replace("4.5", " 4.5\xa0mm "),
        CLEAN.replace("4.5", '"4,5"'),
        CLEAN.replace("milk,", "milk,n/a"),
        CLEAN.replace("milk,\n", "milk"),
        CLEAN.replace("size_mm\n", "size_mm\n,-,(mm)\n"),
        CLEAN.replace("7,", "id,name,size_mm\n7,"),
        CLEAN.replace("ä", "a\u0308"),
        CLEAN + "Total,,4.5\n",
        f"```csv\n{CLEAN}```\n",
    ],
)
def test_text_as_people_save_it(tmp_path, text):
    (tmp_path / "t.xls").write_bytes(text.encode())
    assert values(tmp_path / "t.xls") == VALUES


def test_workbook_with_a_cover_sheet_a_title_and_a_padded_id(tmp_path):
    rows = [["Clinic"], [], [None, *COLUMNS], [None, 123, "Gräser", 4.5, "a note"], [None, 7.0, "cow’s milk"]]
    book = openpyxl.load_workbook(workbook(tmp_path / "t.xlsx", cover=[["name", "Ada"]], data=rows))
    book["data"]["B4"].number_format = "00000"
    book.save(tmp_path / "wrong-extension.csv")
    assert values(tmp_path / "wrong-extension.csv") == VALUES


def test_excel_97_workbook():
    assert values(Path(__file__).with_name("data") / "table.xls") == VALUES


def test_two_sheets_that_fit_are_not_chosen_between(tmp_path):
    rows = [COLUMNS, (1, "cat", 4)]
    with pytest.raises(SkinreadError, match='"Ada", "Ben"'):
        values(workbook(tmp_path / "t.xlsx", Ada=rows, Ben=rows))


def test_a_size_that_excel_turned_into_a_date_is_refused(tmp_path):
    path = workbook(tmp_path / "t.xlsx", data=[COLUMNS, (1, "cat", datetime.date(2025, 5, 4))])
    with pytest.raises(SkinreadError, match='line 2: size_mm "2025-05-04'):
        values(path)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"id,name,size_mm\n", "no rows"),
        (b"id,name,size_cm\n1,cat,4\n", 'no column size_mm: line 1 reads "id, name, size_cm"'),
        (b"id,name,size_mm,Size (mm)\n1,cat,4,5\n", "both mean size_mm"),
        (b"id,name,size_mm\n1,cat,4,5\n", 'line 2: "5" is under no heading'),
        (b"id,name,size_mm,\n1,cat,4,5\n", 'line 2: "5" is under no heading'),
        (b'id,name,size_mm\n1,"cat,4\n2,dog,5\n', "line 2: a quotation mark"),
        (b"id,name,size_mm\n\n1,cat,4 cm\n", 'line 3: size_mm "4 cm" is not a number'),
        (b"\xff\xd8\xff\xe0\0\x10JFIF" + bytes(99), "not a table"),
        (b"PK\x03\x04 cut off", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut off", "damaged"),
    ],
)
def test_refusals_name_the_cause(tmp_path, content, cause):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(SkinreadError, match=cause):
        values(tmp_path / "t.csv")


def test_a_percentage_is_the_number_shown_and_only_where_the_heading_says_so(tmp_path):
    book = openpyxl.load_workbook(workbook(tmp_path / "t.xlsx", data=[("Red %", "share"), (0.0625, 0.0625)]))
    book["data"]["A2"].number_format = book["data"]["B2"].number_format = "0.00%"
    book.save(tmp_path / "t.xlsx")
    (tmp_path / "t.csv").write_text("Red %;share\n%;%\n6,25 %;6,25%\n")
    for name in ("t.xlsx", "t.csv"):
        (row,) = read_table(tmp_path / name, ["share"])
        assert row.number("Red %") == 6.25
        with pytest.raises(SkinreadError, match="not a number"):
            row.number("share")


@pytest.mark.parametrize("limit", ["MAX_FILE_MB", "MAX_UNPACKED_MB", "MAX_CELLS", "MAX_LINES"])
def test_limits(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(files, limit, 0)
    with pytest.raises(SkinreadError, match="over the limit"):
        values(workbook(tmp_path / "t.xlsx", data=[COLUMNS, (1, "cat", 4)]))


def first_number(text, beside):
    return next(iter(parse_table(f"a;b\n{text};{beside}\n", "t", ["a", "b"]))).number("a", "mm")


@pytest.mark.parametrize(
    ("text", "beside", "number"),
    [
        ("4MM", "", 4),
        ("４．５㎜", "", 4.5),
        (",5", "", 0.5),
        ("−1.5e-2", "", -0.015),
        ("0,125", "", 0.125),
        ("1.234", "", 1.234),
        ("1,234", "2,5", 1.234),
        ("1,234.5", "", 1234.5),
        ("1.234,5", "", 1234.5),
        ("1 234,5", "", 1234.5),
        ("1.234.567", "", 1234567),
    ],
)
def test_numbers(text, beside, number):
    assert first_number(text, beside) == number


@pytest.mark.parametrize(
    ("text", "beside"),
    [
        ("1,234", ""),
        ("1.234", "2,5"),
        *((t, "") for t in ("<3", "4x5", "3-4", "4 5", "1_0", "4²", "inf", "1e999", "++")),
    ],
)
def test_unclear_numbers_are_refused(text, beside):
    with pytest.raises(SkinreadError, match="line 2"):
        first_number(text, beside)


def test_text_cannot_steer_a_terminal():
    (row,) = parse_table('a,b\n"\x1b[31mpea\u202enut\x1b[0m\nraw\x07",=1+1\n', "t", ["a"])
    assert row.cells == ("peanut raw", "=1+1")


def test_a_long_table_is_read_whole_with_a_late_accent(tmp_path):
    sizes = [round(random.Random(seed).uniform(0, 30), 3) for seed in range(15000)]
    lines = [f"{index},birch,{size}\n" for index, size in enumerate(sizes)]
    (tmp_path / "t.csv").write_text("".join(["id,name,size_mm\n", *lines, "x,Gräser,1\n"]), "utf-8")
    *rows, last = values(tmp_path / "t.csv")
    assert [size for _, _, size in rows] == sizes
    assert last == ("x", "Gräser", 1)
