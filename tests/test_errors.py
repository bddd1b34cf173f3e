import json

import pytest

from tocsin.errors import missing_extra

URL = "https://example.org/tocsin"


@pytest.mark.parametrize(
    ("origin", "arguments"),
    [
        (
            {"url": URL, "vcs_info": {"vcs": "git", "commit_id": "abc"}},
            f"'tocsin[train] @ git+{URL}@abc'",
        ),
        ({"url": f"{URL}.whl", "archive_info": {}}, f"'tocsin[train] @ {URL}.whl'"),
        ({"url": "file:///my%20code", "dir_info": {}}, "'/my code[train]'"),
        ({"url": "file:///code", "dir_info": {"editable": True}}, "-e '/code[train]'"),
        (None, "'.[train]' in a checkout of Tocsin."),
    ],
)
def test_an_extra_is_installed_from_where_tocsin_was(origin, arguments, tmp_path, monkeypatch):
    (installed := tmp_path / "tocsin-0.dist-info").mkdir()
    if origin:
        (installed / "direct_url.json").write_text(json.dumps(origin))
    monkeypatch.syspath_prepend(tmp_path)
    assert str(missing_extra("Training")).endswith(f"pip install {arguments}")
