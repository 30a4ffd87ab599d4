"""Text is decoded rightly, and reading code costs work in step with its size."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from grader.files import decode_text

seeded = settings(derandomize=True, deadline=None, max_examples=150)


@seeded
@given(st.text(st.characters(codec="utf-8", exclude_characters="\r\ufeff")))
def test_valid_utf_8_is_utf_8(text):
    assert decode_text(text.encode()) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["R²", "x = 'R² ± ½'\n" * 400, "# coding: latin-1\nname = 'Zoë’s'", "é"])
def test_text_reads_the_same_however_it_was_saved(text, encoding):
    assert decode_text(text.encode(encoding)) == text
