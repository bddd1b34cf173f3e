import gzip
import json
import lzma
import subprocess
import tomllib
from hashlib import sha256

import pytest

from benchmarks import copies
from benchmarks.build_corpora import LISTS, build

TWEETS = [
    {"id_str": "1786335000000000010", "text": "Millford floods"},
    {"id_str": "1786335000000000011", "text": "Not on the list"},
]
WANTED = (
    b'{"id": "1786335000000000010", "created_at": "2024-05-03T10:00:27.156Z", '
    b'"text": "Millford floods", "priority": "High"}\n'
)


@pytest.fixture
def built(tmp_path):
    """Builds one file from a copy of our own, and gives the problems and the files' contents."""
    clone, out = tmp_path / "copy", tmp_path / "out"
    clone.mkdir()
    (clone / "a.gz").write_bytes(gzip.compress("\n".join(map(json.dumps, TWEETS)).encode()))
    git = ["git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.org"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Add tweets"]):
        subprocess.run([*git, *step], check=True, capture_output=True)

    def built(id=TWEETS[0]["id_str"], wanted=WANTED, repository="owner/copy", commit="HEAD"):
        listed = json.dumps({"id": id, "priority": "High"})
        (tmp_path / "a.jsonl.xz").write_bytes(lzma.compress(listed.encode()))
        (tmp_path / "sources.toml").write_text(f"""
            commits."{repository}" = "{commit}"
            [files."a.jsonl"]
            repository = "{repository}"
            path = ""
            reader = "trecis"
            parts = ["a.gz"]
            sha256 = "{sha256(wanted).hexdigest()}"
        """)
        return build(tmp_path, out, tmp_path), [file.read_bytes() for file in out.glob("*")]

    return built


def test_listed_posts_get_their_text_from_the_copy(built):
    assert built() == ([], [WANTED])


@pytest.mark.parametrize(
    ("change", "problem"),
    [
        ({"wanted": b"other"}, "checksum"),
        ({"id": "5"}, "lacks 1 posts"),
        ({"commit": "0" * 40}, "has no a.gz at commit"),
        ({"repository": "owner/other"}, "git clone --bare https://github.com/owner/other"),
    ],
)
def test_a_file_that_cannot_be_made_exactly_is_not_written(built, change, problem):
    (said,), files = built(**change)
    assert problem in said
    assert not files


def test_every_shipped_list_has_a_reader_and_no_text():
    files = tomllib.loads((LISTS / "sources.toml").read_text())["files"]
    listed = {name: source["reader"] for name, source in files.items() if "reader" in source}
    assert set(listed) == {path.stem for path in LISTS.glob("*.xz")}
    for name, reader in listed.items():
        assert callable(getattr(copies, reader))
        assert b" " not in lzma.decompress((LISTS / f"{name}.xz").read_bytes())
