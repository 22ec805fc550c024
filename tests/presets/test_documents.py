import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, strategies as st

from taptone.dsp.errors import TaptoneError
from taptone.presets.documents import Document, edit_document, load_document, save_document


class Tally(Document):
    name: str = ""
    count: int = 0


@given(st.text(), st.integers(-(2**63), 2**63 - 1), st.sampled_from([".toml", ".json"]))
def test_a_document_comes_back_as_it_was_saved(tmp_path, name, count, suffix):
    path = tmp_path / "new folder" / f"tally{suffix}"
    save_document(path, Tally(name=name, count=count), overwrite=True)
    assert load_document(path, Tally) == Tally(name=name, count=count)


def test_a_typed_document_may_have_a_byte_order_mark_and_capitals(tmp_path):
    (tmp_path / "a.toml").write_bytes(b"\xef\xbb\xbfCount = 3\r\n\r\n")
    assert load_document(tmp_path / "a.toml", Tally).count == 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("cuont = 3", "cuont is not a known key"),
        ("count = ", "cannot be read"),
        ("version = 2", "newer Taptone"),
    ],
)
def test_a_damaged_document_is_named_and_left_as_it_is(tmp_path, text, cause):
    path = tmp_path / "a.toml"
    path.write_text(text)
    with pytest.raises(TaptoneError, match=cause), edit_document(path, Tally):
        pass
    assert path.read_text() == text


def test_edits_made_at_once_are_all_kept(tmp_path):
    def add_one(_):
        with edit_document(tmp_path / "a.json", Tally) as tally:
            tally.count += 1

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, range(12)))
    assert load_document(tmp_path / "a.json", Tally).count == 12


def test_a_kill_during_a_save_leaves_the_stored_document(tmp_path):
    path = tmp_path / "a.toml"
    save_document(path, Tally(count=7), overwrite=False)
    dying = """
import os, pathlib, sys
from taptone.dsp.files.atomic import write_text
os.fsync = lambda file: os._exit(9)
write_text(pathlib.Path(sys.argv[1]), "count = 8", overwrite=True)
"""
    assert subprocess.run([sys.executable, "-c", dying, path], check=False).returncode == 9
    assert load_document(path, Tally).count == 7
