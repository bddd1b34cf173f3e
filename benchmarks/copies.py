"""Readers of the corpora's public copies. Each yields the posts of one part, as rows with an id.

`read` gives the bytes of a file by its path in the copy. A row's fields are in the order in which
they are written, which the checksums depend on.
"""

import csv
import gzip
import io
import json
import zipfile
from contextlib import suppress

from tocsin.inputs.reading.formats.arrays import array_rows
from tocsin.inputs.reading.times import time_of_tweet


def hisevent(read, block):
    for _, row in array_rows(io.BytesIO(read(f"{block}/{block}.npy"))):
        yield _tweet(row["tweet_id"], row["text"], label=row["label"], block=block)


def trecis(read, file):
    """The track's tweets, with no labels. Those are in the lists."""
    for line in gzip.decompress(read(file)).splitlines():
        with suppress(json.JSONDecodeError):
            status = json.loads(_decoded(line), strict=False)
            if saved := status.get("allProperties"):
                status = json.loads(saved["srcjson"], strict=False)
            whole = (status.get("extended_tweet") or {}).get("full_text") or status.get("full_text")
            if text := whole or status.get("text"):
                yield _tweet(str(status.get("id_str") or status["id"]), text)


def idrisi(read, event):
    """One folder marks the places in every post. Another gives coordinates for some of them."""

    def posts(folder):
        for split in ("train", "dev"):
            yield from map(json.loads, read(f"{folder}/{event}/{split}.jsonl").splitlines())

    points = {}
    for post in posts("LMD/data/EN"):
        for mention in post["location_mentions"]:
            match mention.get("osm_json"):
                case {"lat": lat, "lon": lon} as osm:
                    points[post["tweet_id"], mention["start_offset"]] = {
                        "lat": float(lat),
                        "lon": float(lon),
                        "country": osm.get("address", {}).get("country_code", "").upper(),
                    }
    for post in posts("LMR/data/EN/gold-random-json"):
        id = post["tweet_id"]
        marked = [
            {
                "text": m["text"],
                "type": m["type"],
                "start": m["start_offset"],
                "end": m["end_offset"],
            }
            | points.get((id, m["start_offset"]), {})
            for m in post["location_mentions"]
        ]
        kind = post["humAID_class"]
        yield _tweet(id, post["text"], event=event, humaid_class=kind, true_places=marked)


def messages(read, prefix):
    """Labels are written as `related-1;request-0`. The last row with an id counts."""
    flags = {row["id"]: row["categories"] for row in _zipped(read(f"{prefix}_categories.zip"))}
    for row in _zipped(read(f"{prefix}_messages.zip")):
        pairs = (flag.rpartition("-") for flag in flags[row["id"]].split(";"))
        true = [name for name, _, value in pairs if value == "1"]
        yield {"id": row["id"], "text": row["message"], "genre": row["genre"], "categories": true}


def crowdflower(read, file):
    for row in _rows(read(file).decode("latin-1")):
        yield {
            "id": row["_unit_id"],
            "text": row["text"],
            "keyword": row["keyword"],
            "real": row["choose_one"] == "Relevant",
            "agreement": float(row["choose_one:confidence"]),
        }


def luzon(read, file):
    """The copy has row numbers in place of ids, and escapes line breaks."""
    for row in _rows(read(file).decode()):
        yield {"id": row[""], "created_at": row["time"], "text": row["text"].replace(r"\n", "\n")}


def _tweet(id, text, **labels):
    time = time_of_tweet(id).isoformat(timespec="milliseconds").replace("+00:00", "Z")
    return {"id": id, "created_at": time, "text": text, **labels}


def _decoded(line):
    try:
        return line.decode()
    except UnicodeDecodeError:
        return line.decode("cp1252", errors="replace")


def _rows(text):
    return csv.DictReader(io.StringIO(text, newline=""))


def _zipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _rows(archive.read(archive.filelist[0]).decode())
