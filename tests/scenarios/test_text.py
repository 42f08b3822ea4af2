import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from emolife.scenarios.faults import DataError
from emolife.scenarios.text import decoded

WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), max_size=12)


@settings(derandomize=True, max_examples=100, deadline=None)
@example(word="疵轰己腊疵轰己腊疵", encoding="utf-8")
@given(word=WORDS, encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]))
def test_unicode_is_never_taken_for_a_code_page(word, encoding):
    text = f"title: {word}\n" + "experiences: {DE: {corpus: manifest, path: de.csv}}\n" * 5
    assert decoded(text.encode(encoding), "") == text


def test_a_western_code_page_is_read_and_binary_data_refused():
    assert decoded("Größe, € and “café”".encode("cp1252"), "") == "Größe, € and “café”"
    with pytest.raises(DataError, match="not text"):
        decoded(b"RIFF\0\0\0\0WAVE", "not text")
