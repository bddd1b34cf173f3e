"""Splitting word by word gives the tokenizer's own ids."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st
from tokenizers import Tokenizer, normalizers

from tocsin.stages.encoder.manifest import TOKENIZER
from tocsin.stages.encoder.models import FIREHOSE
from tocsin.text import kept
from tocsin.text.tokens import Tokens, shared_tokens

TOKENS = shared_tokens(FIREHOSE / TOKENIZER, None)
ODD = ["[SEP]", "[sep]", "a" * 101, "水", "\u0301", "İ", "Σ", "😂", "\x00", "\x7f", "\t", "\xa0"]


@given(st.text() | st.lists(st.sampled_from([*ODD, *"aZ1_#' ", "Flooding"])).map("".join))
def test_any_text_gets_the_tokenizers_ids(text):
    assert TOKENS([text]) == [TOKENS.tokenizer.encode(text).ids]


def test_posts_and_long_texts_get_them_while_words_are_forgotten(demo_posts, monkeypatch):
    monkeypatch.setattr(kept, "MOST", 50)
    texts = [*(post.text for post in demo_posts), *("go " * n for n in range(252, 258))]
    assert TOKENS(texts) == [own.ids for own in TOKENS.tokenizer.encode_batch(texts)]


@pytest.mark.parametrize(
    "change",
    [
        lambda tokenizer: tokenizer.add_tokens(["red cross"]),
        lambda tokenizer: tokenizer.add_tokens(["kestrow"]),
        lambda tokenizer: tokenizer.enable_truncation(4, direction="left"),
        lambda tokenizer: setattr(
            tokenizer, "normalizer", normalizers.BertNormalizer(lowercase=False)
        ),
    ],
)
def test_other_tokenizers_keep_their_ways(change):
    tokenizer, text = Tokenizer.from_file(str(FIREHOSE / TOKENIZER)), "Red Cross is in Kestrow"
    change(tokenizer)
    assert Tokens(tokenizer)([text]) == [tokenizer.encode(text).ids] != TOKENS([text])


def test_copies_of_a_tokenizer_are_loaded_once(tmp_path):
    assert shared_tokens(shutil.copyfile(FIREHOSE / TOKENIZER, tmp_path / "copy"), None) is TOKENS
