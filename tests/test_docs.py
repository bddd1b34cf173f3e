import re
import shlex
from datetime import datetime, timedelta
from hashlib import sha256
from pathlib import Path, PurePosixPath

import pytest
from typer.main import get_command

from harness.commands import read_lines
from harness.dashboards import Dashboard
from tests.servers import web_server
from tocsin import cli, logs
from tocsin.inputs.datasets import crisislex
from tocsin.inputs.reading.times import time_of_tweet
from tocsin.samples import DEMO

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
CARDS = sorted(ROOT.glob("services/**/README.md"))
TUTORIAL = ROOT / "docs" / "tutorial.md"


def blocks(page, language):
    return "".join(re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.DOTALL | re.M))


@pytest.fixture
def tocsin(tmp_path, monkeypatch, capsys):
    """Runs a command in this process, which saves a start-up each time, and gives its output."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logs, "configure", lambda as_json: None)  # It would outlast the test.

    def tocsin(*words):
        assert not cli.app(list(words), standalone_mode=False)
        return capsys.readouterr().out

    return tocsin


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    """Serves the demo's posts as the tutorial's file of CrisisLexT26, with times in their ids."""
    name = PurePosixPath(re.search(r"\S+\.csv", blocks(TUTORIAL, "sh"))[0]).name
    (path,) = [word for word in crisislex.CHECKSUMS.read_text().split() if word.endswith(name)]
    known = 1786335000000000000
    rows = ["Tweet ID, Tweet Text"]
    for post in read_lines(DEMO):
        since = datetime.fromisoformat(post["created_at"]) - time_of_tweet(str(known))
        id = known + (since // timedelta(milliseconds=1) << 22) + len(rows)
        rows.append(f'"{id}","{post["text"].replace('"', '""')}"')
    data = "\n".join(rows).encode()
    (tmp_path / "sums").write_text(f"{sha256(data).hexdigest()}  {path}\n")
    monkeypatch.setattr(crisislex, "CHECKSUMS", tmp_path / "sums")
    with web_server(lambda *_: data) as (url, _):
        monkeypatch.setattr(crisislex, "SOURCE", url)
        yield


def test_the_tutorial_leads_from_a_file_to_a_handover(tocsin, mirror, tmp_path):
    printed = {}
    for line in blocks(TUTORIAL, "sh").splitlines():
        command, _, saved = line.partition(" > ")
        program, name, *words = shlex.split(command)
        assert program == "tocsin"
        if name == "dashboard":
            with Dashboard(tmp_path / "board", *words) as board:
                assert board.get("posts", queue=True)["total"]
        else:
            printed[saved or name] = tocsin(name, *words)
    assert "the tweet's id" in printed["inspect"]
    assert "Napier" in printed["run"]
    assert "14 Withy Lane" in printed["handover.md"]
    assert "Napier" in (tmp_path / "layers" / "events.geojson").read_text()
    assert (tmp_path / "colorado" / "report.html").exists()


def test_the_readme_quotes_the_demos_brief(tocsin):
    tocsin("demo")
    brief = tocsin("brief", "tocsin-demo")
    quoted = re.findall(r"^> (.+?)(?: …)?$", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert quoted
    assert [line for line in quoted if line not in brief] == []


def test_every_option_in_the_manual_exists():
    def options(command):
        for parameter in command.params:
            yield from parameter.opts
        for subcommand in getattr(command, "commands", {}).values():
            yield from options(subcommand)

    of_docker = {"--profile", "--build", "--scale"}
    of_installers = {"--target", "--editable", "--torch-backend"}
    manual = [page for page in PAGES if page.stem not in ("benchmarks", "speed")]
    named = {name for page in manual for name in re.findall(r"--[a-z][a-z-]+", page.read_text())}
    assert named - of_docker - of_installers - {"--help", *options(get_command(cli.app))} == set()


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page, "python")], ids=lambda page: page.name
)
def test_the_python_examples_run(page, tmp_path, monkeypatch, capsys, cache_dir):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(cache_dir.parent))
    exec(blocks(page, "python"), {})
    assert "Napier" in capsys.readouterr().out


def test_the_readme_says_where_the_command_is_before_it_starts_the_board():
    after_the_demo = (ROOT / "README.md").read_text().partition("make demo")[2]
    assert ".venv/bin/" in after_the_demo[: after_the_demo.index("tocsin dashboard")]


@pytest.mark.parametrize("page", PAGES + CARDS, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_to_files_and_headings(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.MULTILINE)
            assert anchor in {re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings}
