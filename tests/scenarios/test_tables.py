import csv
import io
from contextlib import suppress

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from emolife.scenarios.faults import DataError
from emolife.scenarios.tables import read_table

CLEAN = "name,time,arousal\n03,0.0,0.25\n12e345678,0.04,\nNA,0.08,-1.5\nZoë,0.12,1e-3\n"
GERMAN = CLEAN.replace(",", ";").replace(".", ",")
QUOTED = "".join('"' + line.replace(";", '","') + '"\n' for line in GERMAN.splitlines())
ARFF_HEAD = "% made up\n@RELATION r\n@attribute name string\n@attribute 'time' numeric\n"
FORMS = {
    "semicolons and decimal commas": GERMAN,
    "quoted decimal commas": QUOTED,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "aligned with spaces": CLEAN.replace(",\n", ",nan\n").replace(",", "   "),
    "spaces after commas": CLEAN.replace(",", " , "),
    "single quotes": CLEAN.replace("03", "'03'"),
    "capitals": CLEAN.replace("name,time,arousal", "Name, TIME ,Arousal"),
    "windows line ends": CLEAN.replace("\n", "\r\n"),
    "old mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": GERMAN.encode("cp1252"),
    "title": "Ratings, second round\n\n" + CLEAN,
    "padded titles": "Ratings;;\nExported;2024;\n;;\n" + GERMAN,
    "separator hint": "sep=;\n" + GERMAN,
    "numpy's header": "# " + CLEAN,
    "empty rows": CLEAN.replace("\n", "\n\n,,\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "an empty first column": "".join(f",{line}\n" for line in CLEAN.splitlines()),
    "typographic minus": CLEAN.replace("-1.5", "\N{MINUS SIGN}1.5"),
    "marked as missing": CLEAN.replace(",\n", ",#N/A\n"),
    "arff": ARFF_HEAD + "@attribute arousal numeric\n\n@data\n% rows" + CLEAN[17:],
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("tables") / "table.csv"

    def save(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_table(path, **options)

    return save


def assert_clean(table):
    assert [column.lower() for column in table.columns] == ["name", "time", "arousal"]
    assert table.text("name") == ["03", "12e345678", "NA", "Zoë"]
    expected = [[0, 0.25], [0.04, np.nan], [0.08, -1.5], [0.12, 0.001]]
    np.testing.assert_array_equal(table.numbers(["time", "arousal"]), expected)


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_clean_files_result(saved, form):
    assert_clean(saved(FORMS[form]))


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
        sheet["A4"].number_format = "00"
    book.save(content)
    return content.getvalue()


def test_workbook_is_read_as_it_is_shown(saved):
    rows = [["Ratings"], [], ["name", "time", "arousal"], [3, 0, 0.25], ["12e345678", 0.04]]
    rows += [["NA", 0.08, -1.5], ["Zoë", 0.12, 0.001]]
    table = saved(workbook(rows, [["a remark"]]))
    assert_clean(table)
    assert table.origin(0).endswith("row 4")
    with pytest.raises(DataError, match="several sheets"):
        saved(workbook(rows, rows))


def test_parquet_is_recognised_by_content(saved):
    frame = pd.read_csv(io.StringIO(CLEAN), dtype={"name": str}, keep_default_na=False)
    frame["arousal"] = pd.to_numeric(frame["arousal"])
    assert_clean(saved(frame.to_parquet()))


def test_origin_counts_titles_and_empty_rows(saved):
    table = saved("Title\n\ntime,x\n0,1\n\n1,2\n")
    assert [table.origin(index) for index in (0, 1)] == [f"{table.path}, row {n}" for n in (4, 6)]


def test_find_prefers_the_exact_name(saved):
    table = saved("x_0,X_0,Frame Time\n1,2,3\n")
    assert table.numbers(["X_0", "x_0"]).tolist() == [[2, 1]]
    assert table.find("absent", "frame_time") == "Frame Time"
    assert table.find("absent") is None
    with pytest.raises(DataError, match="could be column"):
        table.find("x 0")


@pytest.mark.parametrize("first", ["'a';0.0;0.5;0.5", "'a';0.0;;", "'a';0.0;NaN;?"])
def test_a_headerless_table_keeps_its_first_row(saved, first):
    content = f"{first}\n'a';0.1;0.5;0.5\n'a';0.2;0.5;0.5\n"
    assert saved(content).columns == ("0", "1", "2", "3")
    named = saved(content, header=["name", "time", "arousal", "valence"])
    assert named.numbers("time").tolist() == [0, 0.1, 0.2]
    with pytest.raises(DataError, match="4 columns, where 2 were expected"):
        saved(content, header=["time", "value"])


@pytest.mark.parametrize("header", ["time,1,2", "sec,1,2", "0,1,2"])
def test_a_header_may_hold_numbers(saved, header):
    table = saved(f"{header}\n0.0,0.5,0.5\n0.1,0.5,0.5\n")
    assert table.columns == tuple(header.split(","))


def test_a_files_own_header_beats_the_given_one(saved):
    assert saved("t;valence\n0;1\n", header=["time", "arousal"]).columns == ("t", "valence")


def test_a_very_wide_table(saved):
    names = [f"a_long_name_of_a_functional_{index}" for index in range(6373)]
    table = saved(";".join(names) + "\n" + ";".join(map(str, np.arange(6373) / 2)))
    np.testing.assert_array_equal(table.numbers(names), [np.arange(6373) / 2])


def test_three_decimals_are_settled_by_the_rest_of_the_file(saved):
    assert saved("a;b\n1,234;0,5\n").numbers("a").tolist() == [1.234]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a,b\n1,2\n3,x\n", "row 3: column 'b' holds 'x', which is not a number"),
        ("a,b\n1,2\n3,-inf\n", "row 3: column 'b' holds '-inf', which is infinite"),
        ("a,b\n1,2\n3,1e999\n", "row 3: column 'b' holds '1e999', which is infinite"),
        ("a,b\n1,2\n3,4\n5", "row 4: column 'b' is missing, as the row ends early"),
        ("a,b\n1,2\n3,4\n5,0,5\n", "row 4: has 3 cells, but the table has 2 columns"),
        ("a,b\n0,0,0,5\n0,1,0,6\n", "has 4 cells, but the table has 2 columns"),
        ("a;b\n1;500\n2;1,500\n", "row 3: column 'b' holds '1,500', whose mark could be"),
        ("a;b\n0,5;500\n1,5;1.500\n", "row 3: column 'b' holds '1.500', whose mark could be"),
        ('a,b\n1,"2\n3,4\n5,6\n', r"row 2: a quote \(\"\) is not closed"),
        ('a,b\n1,2\n3,"4\n5,6\n', r"row 3: a quote \(\"\) is not closed"),
        ("a,b,b\n1,2,3\n", "two columns named 'b'"),
        ("a,bb\n1,2\n", "no column 'b'. Did you mean 'bb'"),
        ("\n,,\n", "is empty"),
        (b"\xd0\xcf\x11\xe0\x00\x00\x81\x00\x00", "is not a table"),
        (b"PK\x03\x04 cut short", "not a readable .xlsx"),
        (b"PAR1 cut short", "damaged Parquet"),
        (ARFF_HEAD, "without a @data line"),
    ],
)
def test_faults_name_the_place_and_cause(saved, content, message):
    with pytest.raises(DataError, match=f"table.csv.*{message}"):
        saved(content).numbers(["a", "b"])


@seeded
@given(
    rows=st.lists(
        st.tuples(
            st.text('ab0é ,;"\t', min_size=1).map(lambda text: f"r{text}x"),
            st.floats(allow_infinity=False),
            st.floats(allow_infinity=False, width=32),
        ),
        min_size=1,
        max_size=8,
    ),
    separator=st.sampled_from(",;\t|"),
    mark=st.sampled_from(".,"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    above=st.sampled_from([[], [["A title"]], [["A title", "", ""], []]]),
)
def test_what_is_saved_is_read_back(saved, rows, separator, mark, encoding, line_end, above):
    rows, text = [*rows, ("last", 0.5, 1.0)], io.StringIO()
    typed = [[name, *(repr(x).replace(".", mark) for x in values)] for name, *values in rows]
    writer = csv.writer(text, delimiter=separator, lineterminator=line_end)
    writer.writerows([*above, ["id", "x", "y"], *typed])
    table = saved(text.getvalue().encode(encoding))
    assert table.text("id") == [row[0] for row in rows]
    np.testing.assert_array_equal(table.numbers(["x", "y"]), [row[1:] for row in rows])
    assert table.origin(0).endswith(f"row {len(above) + 2}")


@seeded
@given(st.text("ab01.,;\t\n\"' -e#") | st.binary())
def test_any_content_gives_a_table_or_a_data_error(saved, content):
    with suppress(DataError):
        table = saved(content)
        assert all(len(table.text(column)) == len(table) for column in table.columns)
        assert not np.isinf(table.numbers(table.without_words(table.columns))).any()
