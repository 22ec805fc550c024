import errno

import pytest

from taptone.dsp.errors import TaptoneError
from taptone.dsp.files.atomic import atomic_path, write_text


def test_an_existing_file_is_replaced_only_on_request(tmp_path):
    path = tmp_path / "a.txt"
    write_text(path, "first", overwrite=False)
    with pytest.raises(TaptoneError, match="--force"):
        write_text(path, "second", overwrite=False)
    assert path.read_text() == "first"
    write_text(path, "second", overwrite=True)
    assert path.read_text() == "second"


def test_a_full_disk_leaves_the_old_file_and_no_litter(tmp_path):
    def fill_the_disk():
        with atomic_path(path, overwrite=True) as temporary:
            temporary.write_text("half")
            raise OSError(errno.ENOSPC, "No space left on device")

    path = tmp_path / "a.txt"
    path.write_text("old")
    with pytest.raises(TaptoneError, match="No space left"):
        fill_the_disk()
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("a.txt", "old")]


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(TaptoneError, match="nowhere does not exist"):
        write_text(tmp_path / "nowhere" / "a.txt", "", overwrite=False)
