"""The streams that the tracker's scorers learn from, all made of the corpora's tuning parts.

They differ in pace, density, length, language and chatter, so that no scorer leans on one corpus.
"""

import random
import re
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from itertools import groupby

from benchmarks.corpora import by_time, first_half, labelled, mixed, thinned
from benchmarks.grouping import fsd
from benchmarks.splicing import stream
from benchmarks.vectors import embedded, load_encoder, vectors_of
from tocsin.text.cleaning import bare
from tocsin.text.words import STOP_WORDS

DENSE = [(6000, 1500, 100_000, 0.1), (0, 6000, 60_000, 1), (10_000, 3000, 150_000, 1)]
"""Streams that are mostly spliced chatter: the first news post, how many, all posts, the pace."""


def tuning_streams(corpora):
    """Each stream's name, preset and posts."""
    french = first_half(corpora.event(2018))
    for name, posts in english_streams(corpora, french):
        yield name, "firehose", posts
    yield "French", "multilingual", french
    yield "sparse French", "multilingual", thinned(french, 0.15)
    yield "quick French", "multilingual", paced(thinned(french, 0.4, 7), 0.3)
    yield "French start", "multilingual", french[8000:11_000]
    for seed in range(4):
        start = thinned(french[5000 * seed :][:5000], 0.15, seed)
        yield f"sparse French start {seed}", "multilingual", start


def english_streams(corpora, french):
    english = first_half(corpora.event(2012))
    chatter = corpora.chatter(tuning=True)
    half_chatter = chatter[::2]
    crises = [
        labelled(post, None) if "Not related" in post.extra.values() else post
        for post in corpora.crises(tuning=True)
    ]
    foreign = [labelled(post, f"fr{post.extra['label']}") for post in thinned(french, 0.15, 8)]
    bilingual = by_time(thinned(english, 0.2, 8) + starting(foreign, english[0].created_at))

    for seed, (start, news, posts, pace) in enumerate(DENSE):
        dense = stream(english[start : start + news], chatter, posts, seed)
        yield f"dense {seed}", paced(list(dense), pace)
    yield "news", english
    yield "news, chatter", mixed(english, chatter)
    yield "sparse news", thinned(english, 0.1)
    yield "sparse news, chatter", mixed(thinned(english, 0.15, 1), chatter, 1)
    yield "slow news", paced(thinned(english, 0.25, 5), 6)
    yield "quick news", paced(mixed(thinned(english, 0.3, 6), half_chatter, 6), 0.05)
    yield "timeless news", paced(mixed(thinned(english, 0.1, 2), chatter[::5], 2), 0)
    yield "unread language", mixed(bilingual, thinned(chatter, 0.3, 8))
    yield "crises", crises
    yield "crises, chatter", beside(thinned(crises, 0.5), thinned(chatter, 0.6))
    yield "crises at once", at_once(thinned(crises, 0.5, 3), 10, 0)
    yield "crises in a month", at_once(thinned(crises, 0.4, 9), 30, 5)
    yield "crises in chatter", mixed(at_once(thinned(crises, 0.3, 4), 3, 1), half_chatter)
    yield "few crisis posts", mixed(at_once(thinned(crises, 0.15), 5, 6), chatter[::10])
    for seed in range(8):  # A stream's first posts, when it knows nothing yet.
        start = seed * len(english) // 8
        news = thinned(english[start : start + 1500], 0.02 + 0.06 * seed, seed)
        yield f"start {seed}", mixed(news, thinned(chatter, 0.3 / (1 + seed), seed), seed)
    for seed, pace in enumerate((0.2, 1, 3)):
        rare = thinned(english, 0.04, seed)
        yield f"rare news {seed}", paced(mixed(rare, chatter, seed), pace)
    for seed in range(10):
        source = events_of(crises if seed % 2 else english)
        events = random.Random(seed).sample([event for event in source if len(event) >= 100], 5)
        twins = [post for event in events for post in with_twin(event[: 100 + 40 * seed], seed)]
        posts = at_once(by_time(twins), 1 + seed / 3, seed)
        yield f"twins {seed}", mixed(posts, thinned(chatter, 0.02 * (seed % 5), seed), seed)
    for seed in range(2):
        stories = a_few_of_each(english, 0.3, seed) + a_few_of_each(crises, 1, seed)
        background = mixed(paced(english[::500], 0.3 + seed), chatter[seed :: 1 + seed], seed)
        yield f"slow stories {seed}", mixed(background, stories, seed)
        news = thinned(english, 0.15, seed)
        yield f"chatter in waves {seed}", in_waves(news, chatter[seed::2], seed)
    for seed in range(12):  # Posts that have only their language in common.
        one_each = {
            post.extra["label"]: labelled(post, None) for post in thinned(foreign, 0.05, seed)
        }
        others = [*one_each.values(), *thinned(chatter, 0.001 * seed, seed)]
        news = thinned(english[1000 * seed :][:300], 0.1)
        yield f"unread chatter {seed}", mixed(news, others)


def paced(posts, factor):
    start = posts[0].created_at
    return [replace(post, created_at=start + (post.created_at - start) * factor) for post in posts]


def starting(posts, time):
    shift = time - posts[0].created_at
    return [replace(post, created_at=post.created_at + shift) for post in posts]


def beside(posts, others):
    """With the others put in within days of the posts, which may be months apart."""
    chance = random.Random(0)
    times = (chance.choice(posts).created_at + timedelta(chance.gauss(0, 1)) for _ in others)
    return by_time(
        [*posts, *(replace(p, created_at=t) for p, t in zip(others, times, strict=True))]
    )


def in_waves(posts, chatter, seed):
    """Like chatter comes within the same few hours, as greetings and spam campaigns do."""
    chatter, chance = embedded("firehose", chatter), random.Random(seed)
    threshold = load_encoder("firehose").manifest.calibration.threshold
    start, span, waves = posts[0].created_at, posts[-1].created_at - posts[0].created_at, {}
    moved = []
    for post, wave in zip(
        chatter, fsd(vectors_of(chatter), threshold, len(chatter), 1), strict=True
    ):
        begins, hours = waves.setdefault(
            wave, (start + chance.random() * span, 30 ** chance.random())
        )
        moved.append(replace(post, created_at=begins + timedelta(hours=chance.random() * hours)))
    return by_time([*posts, *moved])


def with_twin(event, seed):
    """Some of its posts, and others with the names changed: a like event in another place."""
    chance, text = random.Random(seed), " ".join(bare(post.text) for post in event)
    words = Counter(re.findall(r"#?[^\W\d_]{3,}", text))
    common = [word for word, uses in words.most_common() if uses >= len(event) / 25]
    names = [w for w in common if w[0].isupper() and words[w.lower()] <= words[w] / 4]
    names = [name for name in names if name.lower() not in STOP_WORDS]
    names += [w[1:] for w in common if w[0] == "#" and not words[w[1:].lower()]]
    syllables = [a + b for a in "bdkmnrstvz" for b in ("a", "el", "in", "o", "ur")]
    new = {name.lower(): "".join(chance.sample(syllables, 3)).title() for name in names}
    if not new:
        return thinned(event, 0.3, seed)
    pattern = re.compile("|".join(sorted(new, key=len, reverse=True)), re.IGNORECASE)

    def twin(post):
        renamed = pattern.sub(lambda name: new.get(name[0].lower(), name[0]), post.text)
        later = post.created_at + timedelta(hours=seed % 4)
        return labelled(
            replace(post, text=renamed, created_at=later), f"{post.extra['label']} twin"
        )

    # A post with none of the names could be about either.
    drawn = thinned(event, 0.5, seed)
    return drawn[::2] + [twin(post) for post in drawn[1::2] if pattern.search(post.text)]


def a_few_of_each(posts, share, seed):
    """5 to 15 posts of each of a share of the larger events."""
    chance = random.Random(seed)
    events = [event for event in events_of(posts) if len(event) >= 50 and chance.random() < share]
    return [post for event in events for post in chance.sample(event, chance.randint(5, 15))]


def events_of(posts):
    ordered = sorted((p for p in posts if p.extra["label"]), key=lambda post: post.extra["label"])
    return [list(event) for _, event in groupby(ordered, lambda post: post.extra["label"])]


def at_once(posts, days, seed):
    """Every event moved, so that all begin within some days."""
    chance, start = random.Random(seed), posts[0].created_at
    events = events_of(posts)
    return by_time(
        p for e in events for p in starting(e, start + timedelta(chance.random() * days))
    )
