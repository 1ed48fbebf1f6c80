"""Small files that unpack to more than fits are refused before anything is built of them."""

import gzip
import tracemalloc
import zipfile

import pytest

from mt_eval_harness.corpus import read_corpus
from mt_eval_harness.errors import InputError
from support import write

MANY = 6_000_000


@pytest.mark.parametrize(
    ("name", "start", "unit"),
    [
        ("a.tsv", "", "a\t" * 99 + "\n"),
        ("a.csv", "", "a," * 99 + "\n"),
        ("a.csv", "", "a\r"),
        ("a.json", "[", "{},"),
        ("a.jsonl", '{"a": [', "[],"),
        ("a.tmx", "<tmx><body>", "<a/>"),
    ],
)
def test_they_are_counted_first(name, start, unit):
    path = write(
        f"{name}.gz", gzip.compress((start + unit * (MANY // unit.count(unit[0]))).encode(), 1)
    )
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit of 5,000,000"):
            read_corpus(path)
        assert tracemalloc.get_traced_memory()[1] < 300 * 2**20
    finally:
        tracemalloc.stop()


def test_a_word_file_is_counted_first(method):
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("[Content_Types].xml", "<a/>" * 2_000_001)
    assert "limit of 2,000,000" in method.command("a.docx", "-o", "b.docx", code=2).stderr


def test_a_parquet_column_is_measured_while_it_is_packed():
    import pyarrow.parquet

    column = pyarrow.DictionaryArray.from_arrays([0] * 2000, ["word " * 2_000_000])
    pyarrow.parquet.write_table(pyarrow.table({"source": column}), "a.parquet", store_schema=False)
    with pytest.raises(InputError, match="unpacks to"):
        read_corpus("a.parquet")
