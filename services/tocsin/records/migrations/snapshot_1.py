"""Snapshots, from version 1 to 2: the tracker's raw rows and its weights become named arrays.

The layouts here are those of release 0.1.0, and must never change.
"""

from typing import Any

import numpy as np

_TABLES = {
    "stream": """seen:i8 hour:f8 interval:f8 company:f8 background_posts:i8 slots:i8 spare:i8
        confirmed:i8 hand:i8""",
    "events": """status:i1 confirmed:? readable:? has_children:? id:i8 parent:i8 size:i8 wordings:i8
        place:i8 reviewed:i8 first:i8 last:i8 first_hour:f8 last_hour:f8 interval:f4 share:f4
        cohesion:f4 sureness:f4 likeness:f4 news:f4 length:f4 word_norm:f4 name_norm:f4
        signature:f4 ownership:f4 burst:f4""",
    "posts": "slot:i4 event:i8 development:i8 odds:f4 inverse_norm:f4 elsewhere:?",
    "words": "word:u4 lately:f4 ever:f4 name:f4 uses:4i8",
    "event_words": "word:u4 posts:f4",
}
_LISTS = {"background": "f4", "news": "f4", "spare": "i4", "confirmed": "i4"}
_MATRICES = {
    "centroids": "i2",
    "event_sketches": "u8",
    "word_index": "i4",
    "vectors": "i1",
    "post_sketches": "u8",
}
_FEATURES = {
    "join": """centroid nearest nearest_odds votes words word_votes owned_word core_word names
        few_strangers weak_rival_centroid weak_rival_words recent_in_hours recent_in_posts crowding
        post_news post_length size cohesion ownership signature burst sureness news lifetime
        interval share stream_interval company""",
    "merge": """centroids mean_cosine words names small_odds large_odds small_recent large_recent
        small_size large_size small_cohesion large_cohesion small_ownership large_ownership
        small_signature large_signature small_sureness large_sureness news small_later large_later
        small_age small_share large_share stream_interval company""",
    "confirm": """wordings news sureness ownership signature burst share density size cohesion
        likeness length interval company""",
}


def name_tracker_arrays(snapshot: Any) -> None:
    arrays = snapshot.arrays
    if "judges" not in arrays:  # It is the ranker's, FSD's or a checkpoint.
        return
    # The posts since the snapshot must get the events that they got then.
    if "rules" in snapshot.values:
        then = {"boilerplate": False, "places": False, "looks_back": False, "asks_all": True}
        snapshot.values["rules"] |= then
    for (scorer, features), rows in zip(_FEATURES.items(), arrays.pop("judges"), strict=True):
        named = [
            *zip(features.split(), rows, strict=False),
            ("bias", rows[30]),
            ("output", rows[31]),
        ]
        arrays |= {f"scorers.{scorer}.{name}": row for name, row in named}
    for suffix in ("", "_rows"):
        arrays[f"word_index{suffix}"] = arrays.pop(f"shelves{suffix}")
    arrays |= {name: arrays[name].view(kind).ravel() for name, kind in _LISTS.items()}
    arrays |= {name: arrays[name].view(kind) for name, kind in _MATRICES.items()}
    sketches = np.zeros((8192, 6), np.uint64)  # They now lie in blocks of 128, side by side.
    sketches[arrays["post_sketches_rows"]] = arrays["post_sketches"]
    arrays["post_sketches"] = sketches.reshape(64, 128, 6).transpose(0, 2, 1).copy()
    arrays["post_sketches_rows"] = np.arange(64, dtype=np.int32)
    for name, layout in _TABLES.items():
        fields: list[Any] = [tuple(field.split(":")) for field in layout.split()]
        rows = arrays.pop(name).view(np.dtype(fields, align=True))
        rows = rows if name == "event_words" else rows.ravel()
        arrays |= {f"{name}.{field}": rows[field].copy() for field, _ in fields}
