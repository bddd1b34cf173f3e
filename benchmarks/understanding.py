"""Calls for help, look-alikes, TREC-IS, place mentions and the gate, on posts held out of training.

    python -m benchmarks.understanding CORPORA CRISISLEX --part dev

The shipped CNN has seen all of TREC-IS, so a copy is trained without the held-out posts, once.
"""

import re
import time
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson
from sklearn.metrics import roc_auc_score

from benchmarks.corpora import corpora_arguments
from benchmarks.harness import header, line
from benchmarks.vectors import FOLDER, KEPT, load_encoder
from tocsin.evaluation.judgements import Judgement
from tocsin.evaluation.places import score_places
from tocsin.evaluation.trec import HIGH, Answer
from tocsin.evaluation.triage import NAMES, score_triage
from tocsin.records.batch import Batch
from tocsin.records.fields import LEVELS
from tocsin.records.post import chosen, new_post
from tocsin.stages.classifier.stage import Classifier
from tocsin.stages.classifier.understanding.outputs import GROUPS
from tocsin.stages.classifier.understanding.understander import Understander
from tocsin.stages.encoder.models import download
from tocsin.training.settings import TrainSettings
from tocsin.training.train import train
from tocsin.training.understanding.corpora import read_corpora
from tocsin.training.understanding.marking import TAGGER

MODELS = ["standard", "firehose"]
MENTION_SCORES = ("precision", "recall", "F1", "F1 with parts of hashtags as errors")


def main():
    given, corpora = corpora_arguments(__doc__, part="dev", tables=["triage", "places", "ner"])
    examples = read_corpora(given.files)
    held = [e for e in examples if e.part == given.part and e.corpus != "news"]
    if given.tables != ["ner"]:
        classifier = Classifier(unseeing_cnn(corpora, examples), blend=True)
    if "triage" in given.tables:
        show({model: triage(held, classifier, model) for model in MODELS})
    idrisi = [example for example in held if example.corpus == "idrisi"]
    if "places" in given.tables:
        rows = map(orjson.loads, (given.files[0] / "idrisi.jsonl").read_bytes().splitlines())
        marked = {row["id"]: row["true_places"] for row in rows}
        show({model: placed(idrisi, marked, classifier, model) for model in MODELS})
    if "ner" in given.tables:
        show_taggers(idrisi)


def show(columns):
    header("Measure", *columns)
    for name in columns[MODELS[0]]:
        line(name, *(column.get(name, "") for column in columns.values()))
    print()


def classified(examples, classifier, model):
    batch = Batch.of(new_post(str(n), e.text, datetime.now(UTC)) for n, e in enumerate(examples))
    return classifier.process(load_encoder(model).process(batch))


def unseeing_cnn(corpora, examples):
    folder = FOLDER / "classifier-understanding"
    if not folder.exists():
        held = (e for e in examples if e.part != "train" and e.corpus == "trecis")
        rows = ({"id": e.id, "text": e.text, "categories": true(e, "type")} for e in held)
        topical = corpora.crisislex(6)
        with TemporaryDirectory() as scratch:
            (kept_out := Path(scratch, "held.jsonl")).write_bytes(
                b"\n".join(map(orjson.dumps, rows))
            )
            files = [*corpora.track("2018-train", "2018-test", "2019a"), *corpora.crisislex(26)]
            settings = TrainSettings(test=[kept_out, *topical[2:]], model=MODELS, vectors=KEPT)
            train([*files, *topical[:2]], folder, settings)
    return folder


def true(example, group):
    return [name for name in GROUPS[group] if example.labels.get(f"{group}:{name}")]


def triage(examples, classifier, model):
    """A post that is not assessed, as in another language, counts as not High."""
    batch = classified(examples, classifier, model)
    ratings = [chosen(own) for own in batch["ratings"]]
    priority = np.array([rating["priority"] for rating in ratings])
    level = np.array([LEVELS.index(rating["level"] or "Low") for rating in ratings])
    high = level >= HIGH

    def where(corpus, condition=lambda example: True):
        return np.array([e.corpus == corpus and bool(condition(e)) for e in examples])

    def share(of, among):
        return f"{of[among].mean():.1%} of {among.sum():,}"

    calls = where("written", lambda e: "Critical" in true(e, "rubric"))
    alike = where("written", lambda e: e.event != "advice" and is_look_alike(e))
    either, track, chatter = calls | alike, where("trecis"), where("chatter")
    found = {
        "Written calls against look-alikes: ROC AUC": (
            f"{roc_auc_score(calls[either], priority[either]):.3f}"
        ),
        "Written calls rated High or above": share(high, calls),
        "Written calls rated Critical": share(level > HIGH, calls),
        "Written look-alikes rated High or above": share(high, alike),
        "Real messages that ask for rescue or medical help rated so": share(
            high, where("messages", lambda e: e.event == "call")
        ),
        "Real look-alikes rated so": share(
            high, where("real-or-not", lambda e: not e.labels["side:real"])
        ),
        "Chatter rated so": share(high, chatter),
        "TREC-IS posts rated so": share(high, track),
    }
    rows = np.flatnonzero(track)
    figures = score_triage(
        [judgement(examples[row]) for row in rows],
        [Answer(batch["types"][row], priority[row], ratings[row]["level"]) for row in rows],
    ).figures
    for key in ("type_f1", "type_f1_actionable", "ndcg_raw", "ndcg"):
        found[NAMES[key]] = f"{figures[key].value:.3f} (constant {figures[key].constant:.3f})"
    written = where("written")
    real = np.array([example.by_rubric for example in examples]) & ~written
    for name, among in (("Written", written), ("Model-labelled real", real)):
        for group, field in (("stance", "stance"), ("hazard", "hazard"), ("need", "needs")):
            said = ([own] if isinstance(own, str) else list(own or ()) for own in batch[field])
            right = np.array([own == true(e, group) for own, e in zip(said, examples, strict=True)])
            if among.any():
                found[f"{name} posts with the right {field}"] = share(right, among)
    if model != "firehose":
        passed = classifier.understander(batch["text"]).by_full
        gate, classifier.understander.gate = classifier.understander.gate, 0
        ungated, classifier.understander.gate = classifier.process(batch)["ratings"], gate
        urgent = [chosen(own)["level"] in LEVELS[HIGH:] for own in ungated]
        found["The gate passes, of what is High without it"] = share(passed, np.array(urgent))
        found["The gate passes, of chatter"] = share(passed, chatter)
        found["The gate passes, of TREC-IS posts"] = share(passed, track)
    return found


def is_look_alike(example):
    """It speaks of a danger that is over, denied or not real."""
    return set(true(example, "stance")) - {"happening"}


def judgement(example):
    return Judgement(
        frozenset(true(example, "type")), len(true(example, "assessor")), example.event
    )


def placed(examples, marked, classifier, model):
    """The places of the product's own output, after the gazetteer has had its say."""
    found = classified(examples, classifier, model)["places"]
    spans = [{(place["start"], place["end"]) for place in own} for own in found]
    scores = score_places((marked[e.id], own) for e, own in zip(examples, found, strict=True))
    names = (f"Mentions in {len(examples):,} posts of IDRISI: {name}" for name in MENTION_SCORES)
    return dict(zip(names, mention_scores(examples, spans), strict=True)) | {
        f"Rightly placed, of {scores.located:,} with coordinates": f"{scores.placed_of_all:.1%}",
        "Rightly placed, of those that were found": f"{scores.placed_of_found:.1%}",
        "Rightly placed, of those that were given coordinates": f"{scores.placed_of_resolved:.1%}",
    }


def show_taggers(examples):
    """The taggers alone, on one thread. Ours begin with no word or text remembered."""
    texts = [example.text for example in examples]
    taggers = {"Both networks": ours(False), "The light one": ours(True), TAGGER[0]: bert_ner()}
    header("Tagger", *MENTION_SCORES, "Posts a second")
    for name, tagger in taggers.items():
        began = time.perf_counter()
        found = tagger(texts)
        speed = len(texts) / (time.perf_counter() - began)
        line(name, *mention_scores(examples, found), f"{speed:,.0f}")


def ours(light_only):
    understander = Understander(threads=1)
    understander(["Flood warning for Kestrow, evacuate now"])  # Loads the full network.
    return lambda texts: [
        {mention[:2] for mention in own} for own in understander(texts, light_only).mentions
    ]


def mention_scores(examples, found):
    """IDRISI leaves "Italy" in "#ItalyEarthquake" unmarked, so such finds are counted apart."""
    right = wrong = in_hashtags = 0
    for example, spans in zip(examples, found, strict=True):
        tags = [tag.span() for tag in re.finditer(r"(?<=#)\w+", example.text)]
        right += len(spans & set(example.places))
        for start, end in spans - set(example.places):
            is_part = any(a <= start and end <= b and end - start < b - a for a, b in tags)
            in_hashtags, wrong = in_hashtags + is_part, wrong + (not is_part)
    marked, said = sum(len(example.places) for example in examples), right + wrong
    f1s = (2 * right / (marked + said + extra) for extra in (0, in_hashtags))
    return [f"{score:.3f}" for score in (right / said, right / marked, *f1s)]


def bert_ner():
    """As its card says to run it, with a word taking its first piece's tag, in sorted batches."""
    import torch
    from transformers import pipeline

    torch.set_num_threads(1)
    tagger = pipeline("ner", str(download(*TAGGER)), aggregation_strategy="first", batch_size=16)

    def spans(texts):
        ordered = sorted(texts, key=len)
        tagged = dict(zip(ordered, tagger(ordered), strict=True))
        return [
            {(e["start"], e["end"]) for e in tagged[text] if e["entity_group"] == "LOC"}
            for text in texts
        ]

    return spans


if __name__ == "__main__":
    main()
