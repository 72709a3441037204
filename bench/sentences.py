#!/usr/bin/env python3
"""Measure how well a compiled sentence encoder keeps its embeddings, for docs/benchmarks.md.

The folder holds model.onnx and tokenizer.json, such as those of Xenova/all-MiniLM-L6-v2. This
writes calib.npz and test.npz there, from different lines of sentences.txt, which a language model
wrote. An embedding is the mean of the first output over the tokens that are not padding. Needs
onnxruntime, and tokenizers below version 1.
"""

import argparse
import importlib
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from accuracy import golden_outputs
from numpy.typing import NDArray

TOKENS = 64
Feeds = dict[str, NDArray[Any]]


def with_paragraphs(sentences: list[str]) -> list[str]:
    """The sentences, and some runs of two to six of them, so that every position holds words."""
    starts = range(0, len(sentences), 3)
    return sentences + [" ".join(sentences[i : i + 2 + i % 5]) for i in starts]


def encode(folder: Path, texts: list[str]) -> Feeds:
    tokenizer = importlib.import_module("tokenizers").Tokenizer.from_file(
        str(folder / "tokenizer.json")
    )
    tokenizer.enable_truncation(TOKENS)
    tokenizer.enable_padding(length=TOKENS)
    encodings = tokenizer.encode_batch(texts)
    return {
        "input_ids": np.array([text.ids for text in encodings]),
        "attention_mask": np.array([text.attention_mask for text in encodings]),
        "token_type_ids": np.array([text.type_ids for text in encodings]),
    }


def embeddings(states: NDArray[Any], feeds: Feeds) -> NDArray[Any]:
    sums = (states * feeds["attention_mask"][:, :, None]).sum(1)
    return np.asarray(sums / np.linalg.norm(sums, axis=1, keepdims=True))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--tool", type=Path, default=Path("build/onnx2hw"))
    parser.add_argument("--model", default="model.onnx", help="its name in the folder")
    parser.add_argument("--board", default="kv260")
    parser.add_argument("--samples-only", action="store_true")
    arguments = parser.parse_args()
    folder, model = arguments.folder, arguments.folder / arguments.model
    sentences = Path(__file__).with_suffix(".txt").read_text().splitlines()
    test = encode(folder, with_paragraphs(sentences[40:]))
    np.savez(folder / "calib.npz", **encode(folder, with_paragraphs(sentences[:40])))
    np.savez(folder / "test.npz", **test)
    if arguments.samples_only:
        return

    options: list[object] = ["--calib", folder / "calib.npz", "--board", arguments.board]
    for name in test:
        options += ["--input-shape", f"{name}=1x{TOKENS}"]
    with tempfile.TemporaryDirectory() as work:
        outputs = golden_outputs(arguments.tool, model, folder / "test.npz", options, Path(work))
    session = onnxruntime.InferenceSession(model)
    exact = embeddings(session.run(None, test)[0], test)
    cosines = (exact * embeddings(outputs[session.get_outputs()[0].name], test)).sum(1)
    print(f"{len(cosines)} texts: least cosine {cosines.min():.4f}, mean {cosines.mean():.4f}")


if __name__ == "__main__":
    main()
