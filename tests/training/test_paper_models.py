import struct
from dataclasses import replace

import numpy as np
import pytest
import torch

import tocsin
from harness.commands import command, read_lines
from tests.labelled import crisislex_file, crisisnlp_file, examples, track_file, write_table
from tocsin.errors import TocsinError
from tocsin.inference.graphs import Graph
from tocsin.inference.sessions import Network, open_session
from tocsin.records.ontology import TYPES_OF_2018
from tocsin.stages.classifier.inputs import Ngrams
from tocsin.training import translation
from tocsin.training.augment import AUGMENTED, augment
from tocsin.training.calibration import type_importance
from tocsin.training.embeddings import Words
from tocsin.training.labels import Example, read_labels
from tocsin.training.paper import models
from tocsin.training.paper.networks import FusionCNN, KimCNN
from tocsin.training.settings import AugmentSettings, TrainSettings
from tocsin.training.train import train


def example(text, **more):
    return replace(Example("1", text, text, text, {}, "event"), **more)


@pytest.fixture(scope="module")
def corpora(tmp_path_factory):
    folder = tmp_path_factory.mktemp("corpora")
    return [
        track_file(folder / "typed.jsonl", 0, 200),
        crisislex_file(folder / "crisis.csv", 1000),
        crisisnlp_file(folder / "nlp.tsv", 2000),
    ]


@pytest.fixture
def translated(monkeypatch):
    """Stands in for the models: a text comes back with one more word."""
    calls = []

    def translate(texts, name, source, target, seed):
        calls.append(len(texts))
        return [f"{text} {source}{seed or ''}" if target == "English" else text for text in texts]

    monkeypatch.setattr(translation, "_translate", translate)
    return calls


@pytest.mark.parametrize("design", "ABCD")
def test_each_model_is_trained_exported_and_served_with_the_2018_types(
    design, corpora, tmp_path, cache_dir, translated, monkeypatch
):
    monkeypatch.setattr(models, "LEAST_STEPS", 70)
    files = corpora
    if design == "D":
        augment(files, tmp_path, AugmentSettings(posts=70, cache_dir=cache_dir))
        files = [*files, tmp_path / AUGMENTED]
    report = train(files, tmp_path / "model", TrainSettings(design=design, cache_dir=cache_dir))
    assert "word2vec, trained on the files" in report.notes[0]

    test = track_file(tmp_path / "test.jsonl", 5000, 30)
    settings = tocsin.Settings(classifier=tmp_path / "model", priority="type-priority")
    posts = list(tocsin.run(test, tmp_path / "out", settings).posts())
    assert sum(post.types == post.extra["categories"] for post in posts) >= 27
    assert {name for post in posts for name in post.type_scores} <= set(TYPES_OF_2018)
    assert max(posts, key=lambda post: post.priority).type == "Request-SearchAndRescue"


def test_a_model_names_the_corpora_that_it_lacks(corpora, tmp_path):
    with pytest.raises(TocsinError, match="D needs the files of CrisisNLP and the file that"):
        train(corpora[:2], tmp_path / "model", TrainSettings(design="D"))


def test_the_fusion_network_exports_what_it_computes_and_leaves_two_branches_fixed():
    torch.manual_seed(0)
    table = np.random.default_rng(0).normal(size=(50, 16)).astype(np.float32)
    frozen = [KimCNN(table, classes).eval() for classes in (3, 5)]
    network = FusionCNN(frozen, [table, table[:, :8]], 4)
    assert [tuple(f.weight.shape) for f in frozen[0].hidden.filters] == [
        (100, 48),
        (100, 64),
        (100, 80),
    ]
    assert not set(network.parameters()) & {p for cnn in frozen for p in cnn.parameters()}
    assert not any(cnn.training for cnn in network.train().frozen)
    graph, posts = Graph(), [[7], [3, 4, 5], list(range(1, 40))]
    served = Network(open_session(graph.serialised(network.eval().add_to(graph))))(posts)
    assert served == pytest.approx(network(posts).detach().numpy(), abs=0.01)


def test_model_a_reads_sentiment_and_metadata_as_json_or_a_spreadsheet_gives_them():
    exact = {"likes": 1200, "retweets": 3, "media": 1, "verified": False}
    typed = {"Likes": "1,200", "Retweets": "3.0", "Media": "TRUE", "Verified": "False"}
    posts = [example("awful", extra=exact), example("awful", extra=typed), example("lovely")]
    first, second, third = Ngrams([]).features(posts).tolist()
    assert first == second
    assert first[1:] == pytest.approx([np.log(1201), np.log(4), 1, 0])
    assert first[0] < 0 < third[0]


def test_a_types_importance_is_found_in_both_of_the_papers_ways():
    posts = [
        example("", types=frozenset(name), level=level) for name, level in [("a", 3), ("b", 0)]
    ]
    found = type_importance(posts * 90, ["a", "b", "unused"], np.array([[0, 1, 0], [1, 0, 0]] * 90))
    assert found == {"type-priority": [0.95, 0.05, 0.5], "type-informativeness": [0.05, 0.95, 0.5]}


def test_glove_and_word2vec_files_give_the_same_table(tmp_path):
    vectors = {"Flood": (1, 2, 3), "fire": (-1, 0, 0.5), "unused": (9, 9, 9)}
    lines = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in vectors.items())
    packed = b"".join(f"{w} ".encode() + struct.pack("3f", *row) for w, row in vectors.items())
    words, tables = Words([example("flood fire here"), example("here fire flood")]), []
    for content in (lines.encode(), f"3 3\n{lines}".encode(), b"3 3\n" + packed):
        (tmp_path / "vectors").write_bytes(content)
        tables.append(words.general(tmp_path / "vectors").tolist())
    assert tables[0] == tables[1] == tables[2]
    assert (
        tables[0][words.words.index("here")] == [0, 0, 0] != tables[0][words.words.index("flood")]
    )
    (tmp_path / "vectors").write_text("these are\nnot vectors at all")
    with pytest.raises(TocsinError, match="as GloVe or word2vec"):
        words.crisis(tmp_path / "vectors")


def test_augmenting_fills_each_type_and_resumes_from_its_cache(tmp_path, translated):
    kinds = {"the tap is dry and we have no water": "Water", "the lights are out here": "Power"}
    rows = [(text, label) for _, text, label in examples(0, 120, kinds)]
    file = write_table(tmp_path / "own.csv", [("text", "label"), *rows])
    settings = AugmentSettings(posts=150, cache_dir=tmp_path)

    def interrupt(done, total):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        augment([file], tmp_path / "out", settings, progress=interrupt)
    assert not (tmp_path / "out").exists()
    assert augment([file], tmp_path / "out", settings).after == {"Water": 150, "Power": 150}
    assert sum(translated) == 2 * 180
    labels = read_labels([file, tmp_path / "out" / AUGMENTED], settings)
    originals = {post.id: post for post in labels.typed}
    assert len(labels.augmented) == 180
    assert all(post.text.startswith(originals[post.id].text) for post in labels.augmented)


@pytest.mark.parametrize(
    ("back", "kept"),
    [
        ("What luck that he survived the crash at Quillmere!", True),
        ("What for a Glück that he survived the crash at Quillmere!", False),
        ("How lucky, he overlived the crash at Quillmere!", False),
        ("He was lucky und survived the crash at Quillmere!", False),
    ],
)
def test_a_half_translated_post_is_dropped(back, kept, tmp_path, monkeypatch):
    monkeypatch.setattr(translation, "_translate", lambda texts, *_: [back] * len(texts))
    rows = [("text", "label"), ("So lucky that he got out of the Quillmere crash", "Safe")]
    file, settings = write_table(tmp_path / "own.csv", rows), AugmentSettings(cache_dir=tmp_path)
    assert augment([file], tmp_path / "out", settings).after == {"Safe": 1 + kept}


def test_real_models_translate_there_and_back(tmp_path):
    rows = [("The bridge over the river is closed today.", "Roads"), ("We need water.", "Water")]
    file = write_table(tmp_path / "own.csv", [("text", "label"), *rows])
    route = "French=google/flan-t5-small,google/flan-t5-small"
    done = command("augment", file, "--route", route, "--posts", 2, "--out", tmp_path)
    assert "leaked" not in done.stderr
    found = {line["categories"][0]: line for line in read_lines(tmp_path / AUGMENTED)}
    assert "river" in found["Roads"]["text"].lower() != rows[0][0].lower()
    assert found["Roads"]["translated_via"] == "French"
    with pytest.raises(TocsinError, match="write it as German="):
        augment([file], tmp_path / "other", AugmentSettings(route=["German"]))
