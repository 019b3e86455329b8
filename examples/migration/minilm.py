"""all-MiniLM-L6-v2 as an encoder for semantic-router, on ONNX Runtime, so that it needs no torch."""

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from semantic_router.encoders import DenseEncoder  # type: ignore[import-not-found]
from tokenizers import Tokenizer

MODEL = "Xenova/all-MiniLM-L6-v2"
OPTIONS = onnxruntime.SessionOptions()
OPTIONS.intra_op_num_threads = 1
SESSION = onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"), OPTIONS)
TOKENIZER = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json"))
TOKENIZER.no_padding()  # type: ignore[attr-defined]


def vector_of(text: str) -> list[float]:
    ids = np.array([TOKENIZER.encode(text).ids])  # type: ignore[attr-defined]
    inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
    total = SESSION.run(None, inputs)[0][0].sum(0)
    vector: list[float] = (total / np.linalg.norm(total)).tolist()
    return vector


class Onnx(DenseEncoder):  # type: ignore[misc]
    name: str = MODEL

    def __call__(self, docs: list[str]) -> list[list[float]]:
        return list(map(vector_of, docs))
