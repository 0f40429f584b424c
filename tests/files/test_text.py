import pytest

from bench.errors import UserError
from bench.files.text import read_text

TEXT = "question\r\nWho is Zoë’s café for?\r\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_every_unicode_encoding_gives_the_same_text(tmp_path, caplog, encoding):
    (path := tmp_path / "a.csv").write_bytes(TEXT.encode(encoding))
    assert (read_text(path), caplog.text) == (TEXT, "")


def test_windows_1252_is_read_but_named_as_a_guess(tmp_path, caplog):
    (path := tmp_path / "a.csv").write_bytes(TEXT.encode("cp1252"))
    assert read_text(path) == TEXT
    assert "a.csv:2: not UTF-8" in caplog.text


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (TEXT.encode() + b"\xe9\n", "a.csv:3: a character is damaged"),
        (TEXT.encode("utf-16")[:-1], "damaged"),
        (b"PK\x03\x04zipped", "not a text file"),
        (b"\x7fELF\0\0\xff", "not a text file"),
    ],
)
def test_bytes_that_are_not_text_are_refused_and_not_garbled(tmp_path, data, message):
    (path := tmp_path / "a.csv").write_bytes(data)
    with pytest.raises(UserError, match=message):
        read_text(path)


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(UserError, match="no such file"):
        read_text(tmp_path / "absent.csv")
    with pytest.raises(UserError, match="is a folder"):
        read_text(tmp_path)
