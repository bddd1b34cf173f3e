"""The whole pipeline in one process."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import fields
from pathlib import Path

from tocsin.classifier.stage import Classifier
from tocsin.clusterer.stage import Clusterer
from tocsin.encoder.models import fetch
from tocsin.encoder.stage import Encoder
from tocsin.ranker.stage import Ranker
from tocsin.reading.files import Input, read
from tocsin.settings import InputSettings, Settings
from tocsin.store.results import Results, writing

BATCH = 2048


def run(
    inputs: str | Path | Iterable[Input],
    out: str | Path,
    settings: Settings | None = None,
    *,
    overwrite: bool = False,
    progress: Callable[[int, int], None] | None = None,
) -> Results:
    """Turn posts into ranked events, and write the results into the folder `out`.

    `inputs` is a file, or any number of files and of mappings with `id`, `text` and `created_at`.
    `progress` is called with the number of records done and their total.
    Raises `TocsinError` for whatever the caller can put right.
    """
    settings = settings or Settings()
    with writing(Path(out), overwrite) as draft:
        corpus = read([inputs] if isinstance(inputs, str | Path) else inputs, settings)
        draft.store.add(corpus.rejections)
        classifier = Classifier(settings.classifier, settings.threads)
        encoder = Encoder(fetch(settings), settings.threads)
        manifest = encoder.manifest

        # The encoder works one batch ahead, so its threads stay busy while the rest is in Python.
        records = corpus.records
        with ThreadPoolExecutor(1, thread_name_prefix="encoder") as ahead:
            encoding = ahead.submit(encoder.process, records[:BATCH])
            clusterer = Clusterer(settings, manifest.fingerprint, manifest.calibration)
            ranker = Ranker(settings)
            for done in range(0, len(records), BATCH):
                if progress:
                    progress(done, len(records))
                encoded = encoding.result()
                encoding = ahead.submit(encoder.process, records[done + BATCH : done + 2 * BATCH])
                draft.store.add(ranker.process(clusterer.process(classifier.process(encoded))))
        if progress:
            progress(len(records), len(records))

        draft.models = {
            "encoder": manifest.summary(),
            "classifier": {"fingerprint": classifier.manifest.fingerprint},
        }
        reading = {field.name: getattr(settings, field.name) for field in fields(InputSettings)}
        draft.settings = clusterer.settings | ranker.settings | reading
        draft.inputs = corpus.checksums
        draft.dropped.update(clusterer.dropped, notices=corpus.notices)
    return Results(out)
