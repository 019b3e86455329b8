"""A sentence encoder on ONNX Runtime."""

import hashlib
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np

from rootway.adapters.model_files import find_file
from rootway.contracts.errors import EncoderUnavailableError
from rootway.contracts.reasoning import Encoders, Floats
from rootway.contracts.text import well_formed
from rootway.routing.classifier.algebra import inverse_length

_GRAPHS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
_MAX_TOKENS = 128
_MAX_CHARACTERS = 16 * _MAX_TOKENS
_WORTH_THREADS = 16
_GIST = 0.15
"""The marks round a text carry its vague gist. With some of that taken from its words, near subjects stand apart."""


class OnnxEncoder:
    def __init__(self, model: str, settings: Encoders, folder: Path) -> None:
        os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # Its official builds report usage to their maker.
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        graph = find_file(model, folder, (settings.file,) if settings.file else _GRAPHS)
        vocabulary = find_file(model, folder, ("tokenizer.json",))
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._settings = settings
        try:
            self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
            tokenizer = Tokenizer.from_file(vocabulary)
            tokenizer.padding = None
            tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._marks = frozenset(self._tokenizer.encode("").ids)
            self._inputs = [given.name for given in self._session.get_inputs()]
            self._outputs = [self._session.get_outputs()[0].name]
            self._width = len(self._encode_one("ready"))
        except Exception as error:  # Neither library has a base class for its errors.
            raise EncoderUnavailableError(f"The encoder {model} could not be loaded from {graph}: {error}") from error
        self.id = _fingerprint((graph, vocabulary), f"{settings.pooling} {settings.prefix} {_GIST}")

    def encode(self, texts: Sequence[str]) -> Floats:
        # One run for each text: an int8 graph scales by the whole batch, which would make a vector depend on others.
        if len(texts) < _WORTH_THREADS:
            rows = [self._encode_one(text) for text in texts]
        else:
            with ThreadPoolExecutor(min(os.cpu_count() or 1, 8)) as pool:
                rows = list(pool.map(self._encode_one, texts))
        return np.array(rows, np.float32).reshape(len(texts), self._width)

    def _encode_one(self, text: str) -> Floats:
        whole = well_formed(self._settings.prefix + text[:_MAX_CHARACTERS])
        ids = self._tokenizer.encode(whole).ids
        rows = np.array([[ids], [[1] * len(ids)], [[0] * len(ids)]], np.int64)
        known = dict(zip(("input_ids", "attention_mask", "token_type_ids"), rows, strict=True))
        output = self._session.run(self._outputs, {name: known[name] for name in self._inputs})[0][0]
        if output.ndim == 2:
            output = output[0] if self._settings.pooling == "first" else self._weights(ids).dot(output)
        vector: Floats = output * inverse_length(output)
        return vector

    def _weights(self, ids: Sequence[int]) -> Floats:
        marks = len(self._marks)
        against = -_GIST * max(len(ids) - marks, 1) / max(marks, 1)
        return np.array([against if token in self._marks else 1.0 for token in ids], np.float32)


def _fingerprint(files: Sequence[Path], settings: str) -> str:
    digest = hashlib.sha256(settings.encode(errors="replace"))
    for path in files:
        with path.open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()
