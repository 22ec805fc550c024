import pytest
from hypothesis import given, strategies as st

from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.tables import csv_line, read_table, write_csv
from taptone.dsp.files.text import parse_number

COLUMNS = ("name", "level_db")


def read(tmp_path, text):
    path = tmp_path / "table.csv"
    path.write_bytes(text.encode())
    return [(row["name"], row.number("level_db")) for row in read_table(path, COLUMNS)]


@pytest.mark.parametrize(
    "text",
    [
        "name,level_db\nmug,-1.5\n",
        "\ufeffname;level_db\r\nmug;-1,5\r\n;\r\n",
        "Levels, class 4\n\nLevel dB\tNAME\n−1.5\t mug \n",
        'sep=,\nname, level_db,notes\n\nmug, "-1,5"\nname,level_db,notes\n',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, text):
    assert read(tmp_path, text) == [("mug", -1.5)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("name,loudness\nmug,1\n", "no header with the columns name, level_db"),
        ("name,level_db\nmug,loud\n", "line 2: level_db is 'loud'"),
        ("name,level_db\nmug,nan\n", "not a number"),
        ("name,level_db\nmug,1,5\n", "more cells than columns"),
        ("name,level_db,name\nmug,1,cup\n", "more than one column named name"),
    ],
)
def test_a_bad_table_is_refused_with_the_cause(tmp_path, text, cause):
    with pytest.raises(TaptoneError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("text", ["=1+1", "+1", "-x", "@SUM(A1)", "\t=1"])
def test_text_does_not_become_a_formula(text):
    assert csv_line([text, -1.5]) == f"'{text},-1.5\r\n"


@given(st.text("ab é,;\"'=-@\n").map(str.strip), st.floats(allow_nan=False, allow_infinity=False))
def test_what_is_written_is_read_back(tmp_path, name, level_db):
    write_csv(tmp_path / "table.csv", COLUMNS, [(name, level_db)], overwrite=True)
    [row] = read_table(tmp_path / "table.csv", COLUMNS)
    assert (row["name"], row.number("level_db")) == (name, level_db)


@given(st.floats(allow_nan=False, allow_infinity=False))
def test_a_decimal_comma_means_a_decimal_point(value):
    assert parse_number(repr(value).replace(".", ",")) == value
