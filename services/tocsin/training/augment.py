"""Data augmentation: more posts of each type, by translating them there and back."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from typing import Any

import torch
from Stemmer import Stemmer  # type: ignore[import-not-found]
from tokenizers import Tokenizer

from tocsin.inference.sessions import usable_cores
from tocsin.records.fields import digest
from tocsin.records.wire import dumps
from tocsin.stages.classifier.languages import FOREIGN, languages
from tocsin.stages.classifier.manifest import SHIPPED
from tocsin.stages.encoder.models import cache_folder
from tocsin.store.folders import publishing
from tocsin.text.words import gist, letter_runs
from tocsin.training.extension import up_to_fifty
from tocsin.training.labels import Example, read_training
from tocsin.training.settings import AugmentSettings
from tocsin.training.translation import DEFAULT_ROUTES, Route, Translator
from tocsin.training.vectors import Vectors

AUGMENTED = "augmented.jsonl"
BATCH = 48
MOST_TURNS = 12
"""How often one post goes by one route."""

_stems = Stemmer("english").stemWords


@dataclass(frozen=True)
class Augmented:
    before: Counter[str]
    after: Counter[str]


def augment(
    files: Sequence[Path],
    out: Path,
    settings: AugmentSettings,
    overwrite: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Augmented:
    """Write the new posts, and return how many each type had and has."""
    routes = [Route.parse(route) for route in settings.route or DEFAULT_ROUTES]
    torch.set_num_threads(settings.threads or usable_cores())
    translator = Translator(cache_folder(settings.cache_dir) / "translations.sqlite", settings.seed)
    with publishing(out, [AUGMENTED], overwrite) as folder, (folder / AUGMENTED).open("wb") as file:
        labels, test = read_training(files, settings)
        originals = labels.typed + up_to_fifty(labels, lambda t: Vectors("fast", settings)(t))
        originals.sort(key=lambda example: digest(example.gist))
        before = Counter(name for example in originals for name in example.types)
        counts, seen = before.copy(), {example.gist for example in (*originals, *test.typed)}

        def missing() -> int:
            return sum(max(0, settings.posts - count) for count in counts.values())

        total = missing()
        for turn, route in ((turn, route) for turn in range(MOST_TURNS) for route in routes):
            wanted = _wanted(originals, counts, settings.posts)
            while batch := list(islice(wanted, BATCH)):
                progress(total - missing(), total)
                texts = translator.round_trip([example.cleaned for example in batch], route, turn)
                for example, text in zip(batch, texts, strict=True):
                    if (said := gist(text)) not in seen and _faithful(text, example):
                        seen.add(said)
                        counts.update(example.types)
                        file.write(dumps(_row(example, text, route)) + b"\n")
    return Augmented(before, counts)


def _wanted(originals: Sequence[Example], counts: Counter[str], most: int) -> Iterator[Example]:
    """Each post once, while a type of its has too few. Those of one length share a batch."""
    planned, chosen = defaultdict(int, counts), []
    for example in originals:
        if any(planned[name] < most for name in example.types):
            chosen.append(example)
            for name in example.types:
                planned[name] += 1
    return iter(sorted(chosen, key=lambda example: len(example.cleaned)))


def _faithful(text: str, original: Example) -> bool:
    """Whether a round trip is usable: a small model may stop early, or repeat itself."""
    words = gist(text).split()
    whole = 0.5 <= len(words) / len(original.gist.split()) <= 2
    return whole and len(set(words)) >= 0.6 * len(words) and _in_english(text, original.cleaned)


def _in_english(text: str, original: str) -> bool:
    """Whether each word is English or the original's. A half-translated text passes for English."""
    new, old = (set(_stems(letter_runs(own.casefold()))) for own in (text, original))
    return new - old <= _english_stems() and "en" in languages(text)


@cache
def _english_stems() -> frozenset[str]:
    """The stems of the whole words in the shipped CNN's vocabulary, less its foreign ones."""
    pieces = Tokenizer.from_file(str(SHIPPED / "pieces.json")).get_vocab()
    return frozenset(
        _stems([piece for piece in pieces if piece.isalpha() and piece not in FOREIGN])
    )


def _row(original: Example, text: str, route: Route) -> dict[str, Any]:
    return {
        "id": digest(original.id, text),
        "text": text,
        "categories": sorted(original.types),
        "event": original.event,
        "augmented_from": original.id,
        "translated_via": route.language,
        "model_labelled": original.model_labelled,
    }
