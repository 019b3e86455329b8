"""Times semantic-router on all-MiniLM-L6-v2, for routing.py, which runs this in an environment of its own.

usage: python peer.py ROSTER. It then reads a JSON list of texts from each line, and answers [[mission, seconds], ...].
"""

import json
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime
import yaml
from huggingface_hub import hf_hub_download
from semantic_router import IndexedRouter, Route  # type: ignore[import-not-found]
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


def main(roster: Path) -> None:
    missions = yaml.safe_load(roster.read_text(encoding="utf-8"))["missions"]
    routes = [Route(name=name, utterances=mission["examples"]) for name, mission in missions.items()]
    router = IndexedRouter(encoder=Onnx(), routes=routes)
    for line in sys.stdin:
        answers = []
        for text in json.loads(line):
            began = time.perf_counter()
            name = router(text).name
            answers.append([name, time.perf_counter() - began])
        print(json.dumps(answers), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
