"""Build the benchmarks' corpora from clones of their public copies, and check each file's SHA-256.

It downloads nothing. For a clone that is missing, it prints the command that gets it. Most of the
texts may not be passed on, so never commit what it writes.
"""

import argparse
import hashlib
import json
import lzma
import subprocess
import sys
import tomllib
from functools import partial
from pathlib import Path, PurePosixPath

from benchmarks import copies

LISTS = Path(__file__).with_name("lists")


class SourceError(Exception):
    """A clone is missing, or does not give the file that was measured."""


def build(clones, out, lists=LISTS):
    """Write every file that can be made, and return what is wrong with the others."""
    sources = tomllib.loads((lists / "sources.toml").read_text())
    problems = []
    for name, source in sources["files"].items():
        repository = source["repository"]
        read = partial(_read, clones, repository, sources["commits"][repository], source["path"])
        try:
            data = _joined(read, source, lists / f"{name}.xz") if "reader" in source else read()
            if hashlib.sha256(data).hexdigest() != source["sha256"]:
                raise SourceError(f"{name} has another checksum than the measured file.")
        except SourceError as error:
            problems.append(str(error))
            continue
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        (out / name).write_bytes(data)
        print(f"{out / name}: checked")
    return list(dict.fromkeys(problems))


def _read(clones, repository, commit, *path):
    clone, file = clones / repository.partition("/")[2], PurePosixPath(*path)
    if not clone.is_dir():
        raise SourceError(f"git clone --bare https://github.com/{repository} {clone}")
    done = subprocess.run(
        ["git", "-C", clone, "cat-file", "blob", f"{commit}:{file}"], capture_output=True
    )
    if done.returncode:
        raise SourceError(f"{clone} has no {file} at commit {commit}.")
    return done.stdout


def _joined(read, source, listed):
    """The listed posts in the list's order, each with any labels that the list gives it."""
    posts = {}
    for part in source["parts"]:
        for post in getattr(copies, source["reader"])(read, part):
            posts.setdefault(post["id"], post)
    rows = [json.loads(line) for line in lzma.decompress(listed.read_bytes()).splitlines()]
    if missing := sum(row["id"] not in posts for row in rows):
        raise SourceError(f"{source['repository']} lacks {missing:,} posts of {listed.stem}.")
    return "".join(json.dumps(posts[row["id"]] | row) + "\n" for row in rows).encode()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, metavar="CLONES", help="the folder of the clones")
    parser.add_argument("out", type=Path, metavar="OUT", help="the folder to write")
    given = parser.parse_args()
    if problems := build(given.clones, given.out):
        sys.exit("\n".join(["Some files were not written. Run or mend these:", *problems]))


if __name__ == "__main__":
    main()
