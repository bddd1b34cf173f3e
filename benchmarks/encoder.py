"""The encoder against sentence-transformers and stock int8 ONNX, on distinct real posts."""

import numpy as np
from huggingface_hub import hf_hub_download
from sentence_transformers import SentenceTransformer
from tokenizers import Tokenizer

from benchmarks.harness import (
    arguments,
    distinct,
    header,
    line,
    race,
    read_posts,
    sample,
)
from benchmarks.vectors import load_encoder
from tocsin.encoder.models import download
from tocsin.inference import load_onnxruntime, usable_cores
from tocsin.presets import PRESETS
from tocsin.records import unpack_vectors
from tocsin.text import clean

STOCK = {"fast": ("Xenova/all-MiniLM-L6-v2", "onnx/model_quantized.onnx")}


def stock_int8(model, folder):
    """As it is used at its best: every core, and batches of 32 sorted by token count."""
    onnxruntime = load_onnxruntime()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = usable_cores()
    file = hf_hub_download(*STOCK[model])
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()

    def encode(texts):
        posts = [encoding.ids for encoding in tokenizer.encode_batch_fast(texts)]
        order, vectors = np.argsort([len(ids) for ids in posts]), []
        for start in range(0, len(order), 32):
            batch = [posts[row] for row in order[start : start + 32]]
            ids = np.array([ids + [0] * (len(batch[-1]) - len(ids)) for ids in batch])
            mask = (ids > 0).astype(np.int64)
            feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": 0 * ids}
            vectors.append((mask[:, None].astype(np.float32) @ session.run(None, feed)[0])[:, 0])
        return np.concatenate(vectors)[np.argsort(order)]

    return encode


def unit(vectors):
    vectors = vectors.astype(np.float32)
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def compare(model, texts, rounds):
    folder = download(PRESETS[model].repository, PRESETS[model].revision)
    encoder = load_encoder(model)
    # Posts that Tocsin finds unreadable would skip its network.
    texts = [text for text, e in zip(texts, encoder.embed(texts), strict=True) if e.readable]
    engines = {
        "Tocsin": lambda texts: unpack_vectors([e.vector for e in encoder.embed(texts)]),
        "sentence-transformers": SentenceTransformer(str(folder), device="cpu").encode,
        **({"Stock int8 ONNX": stock_int8(model, folder)} if model in STOCK else {}),
    }
    for engine in engines.values():
        engine(texts[:64])
    results = race({name: lambda run=run: run(texts) for name, run in engines.items()}, rounds)
    for name, (seconds, vectors) in results.items():
        cosines = (unit(vectors) * unit(results["sentence-transformers"][1])).sum(axis=1)
        rate, ratio = f"{len(texts) / seconds:,.0f}", f"{seconds / results['Tocsin'][0]:.2f}x"
        line(f"`{model}`", name, rate, ratio, f"{cosines.mean():.4f}", f"{cosines.min():.4f}")


if __name__ == "__main__":
    given = arguments(__doc__, models=["fast"], posts=2000, rounds=5)
    texts = [clean(post.text) for post in sample(distinct(read_posts(given.files)), given.posts)]
    header("Preset", "Engine", "Posts/s", "Tocsin's lead", "Mean cosine", "Worst")
    for model in given.models:
        compare(model, texts, given.rounds)
