import csv
import random

import numpy as np
import pytest
import torch

from tests.making import command, read_lines, row, write_lines
from tocsin.classifier.manifest import SHIPPED, Manifest, informativeness
from tocsin.errors import TocsinError
from tocsin.graphs import Graph
from tocsin.inference import open_session
from tocsin.training.kim import KimCNN
from tocsin.training.labels import TYPES, read_labels
from tocsin.training.train import train

KINDS = {
    "people trapped send a boat": (
        "Request-SearchAndRescue",
        "Critical",
        "Related and informative",
    ),
    "officials report the damage": ("Other-ContinuingNews", "Medium", "Related and informative"),
    "praying for everyone there": ("Other-Sentiment", "Low", "Related - but not informative"),
    "my sandwich was lovely": ("Other-Irrelevant", "Low", "Not related"),
}
FILLERS = [
    "north",
    "south",
    "today",
    "again",
    "river",
    "street",
    "school",
    "market",
    "hill",
    "park",
]


def examples(first_id, count):
    chance = random.Random(first_id)
    for id in range(first_id, first_id + count):
        words = chance.choice(list(KINDS))
        yield (
            id,
            " ".join([*chance.sample(FILLERS, 3), words, *chance.sample(FILLERS, 2)]),
            KINDS[words],
        )


def typed_file(path, first_id, count):
    rows = (
        {**row(id, text), "categories": [name], "priority": level, "event": f"event{id % 5}"}
        for id, text, (name, level, _) in examples(first_id, count)
    )
    return write_lines(path, rows)


def graded_file(path, first_id):
    with path.open("w", newline="") as file:
        rows = ((10**17 + id, text, kind[2]) for id, text, kind in examples(first_id, 200))
        csv.writer(file).writerows([("Tweet ID", " Tweet Text", " Informativeness"), *rows])
    return path


def test_a_trained_model_is_served_by_path_and_has_learned_its_labels(tmp_path):
    files = [typed_file(tmp_path / "typed.jsonl", 0, 500)]
    files += [graded_file(tmp_path / f"crisis{n}.csv", n * 1000) for n in (1, 2)]
    test = typed_file(tmp_path / "test.jsonl", 5000, 40)
    printed = command("train", *files, "--test", test, "--out", tmp_path / "model").stdout
    command("run", test, "--classifier", tmp_path / "model", "--out", tmp_path / "out")

    posts = read_lines(tmp_path / "out" / "posts.jsonl")
    true = [post["extra"]["categories"][0].replace("Other-Continuing", "Report-") for post in posts]
    assert [post["type"] for post in posts] == true
    assert max(posts, key=lambda post: post["priority"])["type"] == "Request-SearchAndRescue"
    assert "Best type is a true one" in printed
    assert "| Best type is a true one | 1.000 |" in (tmp_path / "model" / "README.md").read_text()


def test_the_onnx_network_gives_what_torch_gives_for_padded_posts():
    torch.manual_seed(0)
    network = KimCNN(np.random.default_rng(0).normal(size=(50, 16)).astype(np.float32), 4)
    assert [(c.kernel_size[0], c.out_channels) for c in network.convolutions] == [
        (3, 100),
        (4, 100),
        (5, 100),
    ]
    graph = Graph()
    model = graph.model(logits=network.add_to(graph)).SerializeToString()
    session = open_session(model)
    posts = [[7], [3, 4, 5], list(range(1, 40))]
    served = np.concatenate([session.run(None, {"ids": [ids]})[0] for ids in posts])
    assert served == pytest.approx(network.logits(posts).numpy(), abs=0.02)


def test_test_posts_leave_the_training_data_by_id_and_by_text(tmp_path):
    def labels(name, *posts):
        rows = [{**row(id, text), "categories": ["Report-News"]} for id, text in posts]
        return read_labels([write_lines(tmp_path / name, rows)])

    training = labels("train", (1, "a"), (2, "RT @x: Bridge down! http://t.co/1"), (3, "c"))
    assert [e.id for e in training.without(labels("test", (1, "z"), (9, "bridge down"))).typed] == [
        "3"
    ]


def test_files_that_cannot_train_get_a_message(tmp_path):
    def refusal(*rows):
        with pytest.raises(TocsinError) as caught:
            train([write_lines(tmp_path / "posts", rows)], tmp_path / "model", [], 0, False)
        return str(caught.value)

    assert "has no labels" in refusal(row(1, "a"))
    assert "'Floods', not a TREC-IS type" in refusal({**row(1, "a"), "categories": ["Floods"]})
    assert "two events" in refusal(
        {**row(1, "a"), "categories": ["Report-News"], "priority": "low"}
    )


def test_informativeness_is_equation_one():
    grades = np.array([[0.5, 0.25, 0.25], [0.125, 0.75, 0.125]], np.float32)
    assert informativeness(grades).tolist() == [0.5, 0.375]


def test_the_shipped_model_is_small_has_its_card_and_tells_help_from_chatter(classifier):
    manifest = Manifest.read(SHIPPED)
    assert manifest.types == TYPES
    assert len(TYPES) == 25
    assert manifest.fingerprint in (SHIPPED / "README.md").read_text()
    assert sum(file.stat().st_size for file in SHIPPED.iterdir()) < 5 * 2**20
    donate, lunch = classifier.triage(
        ["Please donate to the Red Cross flood appeal", "i love pizza lol"]
    )
    assert "CallToAction-Donations" in donate.types
    assert lunch.type == "Other-Irrelevant"
    assert donate.informativeness > lunch.informativeness
