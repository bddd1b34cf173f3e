"""The compose file's commands as a user that is not root, on a read-only system. Needs bwrap."""

import subprocess
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import yaml

from benchmarks.harness import arguments, read_posts
from benchmarks.streams import as_rows
from harness.broker import Broker, free_port
from harness.commands import TOCSIN, command
from harness.deployment import Deployment, eventually

ROOT = Path(__file__).parents[1]
TOKEN = "a-token-for-this-check-alone"


def contained(service, mounts, environment):
    """The service's command line, with nothing writable but its tmpfs and `mounts`."""
    line = ["bwrap", "--unshare-user", "--uid", 10001, "--gid", 10001, "--cap-drop", "ALL"]
    line += ["--die-with-parent", "--dev", "/dev", "--proc", "/proc", "--chdir", "/"]
    for folder in Path("/").iterdir():
        if folder.name not in ("dev", "proc", "tmp", "data") and folder.is_dir():
            line += ["--ro-bind", folder, folder]
    for folder in service.get("tmpfs", ()):
        line += ["--tmpfs", folder]
    line += ["--ro-bind", ROOT, ROOT, *mounts, "--remount-ro", "/"]
    for name, value in environment.items():
        line += ["--setenv", f"TOCSIN_{name}", value]
    return list(map(str, [*line, *TOCSIN, *service["command"]]))


def main():
    given = arguments(__doc__, posts=1500, model="standard")
    posts = list({post.id: post for post in read_posts(given.files)}.values())[: given.posts]
    services = yaml.safe_load((ROOT / "docker" / "compose.yaml").read_text())["services"]
    with TemporaryDirectory() as name, Broker(folder := Path(name)) as broker, ExitStack() as stack:
        command("models", "fetch", "--model", given.model, "--cache-dir", folder / "models")
        for own in ("models", "volume"):
            (folder / own).mkdir(exist_ok=True)
        port, models = free_port(), ["--ro-bind", folder / "models", "/models"]
        environment = {"BROKERS": broker.address, "CACHE_DIR": "/models", "MODEL": given.model}
        environment |= {"ACCESS_TOKEN": TOKEN, "PORT": port}
        subprocess.run(contained(services.pop("topics"), models, environment), check=True)
        del services["kafka"]
        services["dashboard"]["command"] += ["--host", "127.0.0.1"]  # It shares our network.
        running = {}
        for role, service in services.items():
            volume = ["--bind", folder / "volume", "/data"] if "volumes" in service else []
            running[role] = subprocess.Popen(contained(service, [*models, *volume], environment))
            stack.callback(running[role].kill)
        Deployment(broker, folder, partitions=None, stream="tocsin").produce(as_rows(posts))

        def shown():
            assert not [role for role, process in running.items() if process.poll() is not None]
            try:
                url = f"http://127.0.0.1:{port}/api/overview"
                answer = httpx.get(url, headers={"Authorization": f"Bearer {TOKEN}"})
            except httpx.TransportError:
                return 0
            return answer.raise_for_status().json()["posts"]

        eventually(lambda: shown() == len(posts), 900)
        print(f"The board shows all {len(posts):,} posts, and these still run: {[*running]}")


if __name__ == "__main__":
    main()
