"""The contract of a sentence encoder."""

import numpy as np

from rootway.contracts.reasoning import Encoder
from rootway.evaluation.suites.harness import (
    AWKWARD_TEXTS,
    Check,
    SuiteReport,
    expect,
    expect_same_on_threads,
    run_suite,
)

_TRIPLES = (
    ("I was charged twice for my order", "my order has a duplicate charge", "restart the web server"),
    ("book a meeting for Friday", "schedule a meeting on Friday", "the printer is out of ink"),
    ("I forgot my password", "reset my password please", "write a poem about autumn"),
)
_TEXTS = [text for triple in _TRIPLES for text in triple]


def check_encoder(encoder: Encoder) -> SuiteReport:
    return run_suite("encoder", encoder, _CHECKS)


def has_an_id(encoder: Encoder) -> None:
    """Its id is a text that stays the same."""
    first = encoder.id
    expect(isinstance(first, str) and first and first == encoder.id, "the id is empty or changes")


def gives_one_row_a_text(encoder: Encoder) -> None:
    """It gives a float32 array with one row for each text."""
    vectors = encoder.encode(_TEXTS)
    expect(isinstance(vectors, np.ndarray) and vectors.dtype == np.float32, "the result is not a float32 array")
    expect(vectors.ndim == 2 and len(vectors) == len(_TEXTS), f"{len(_TEXTS)} texts gave the shape {vectors.shape}")


def rows_have_unit_length(encoder: Encoder) -> None:
    """Each row has length 1."""
    expect(np.allclose(np.linalg.norm(encoder.encode(_TEXTS), axis=1), 1, atol=1e-3), "some row does not")


def is_deterministic(encoder: Encoder) -> None:
    """The same texts give the same vectors, which replay depends on."""
    first = encoder.encode(_TEXTS).copy()
    expect(np.array_equal(first, encoder.encode(_TEXTS)), "a second call differed")


def ignores_its_neighbours(encoder: Encoder) -> None:
    """A text's vector does not depend on the texts that come with it."""
    together = encoder.encode([*_TEXTS, "a much longer text " * 20])[:-1].copy()
    alone = np.concatenate([encoder.encode([text]).copy() for text in _TEXTS])
    expect(np.allclose(together, alone, atol=1e-4), "a text was encoded differently alone")


def keeps_meaning(encoder: Encoder) -> None:
    """A paraphrase is nearer than an unrelated sentence."""
    for triple in _TRIPLES:
        text, same, other = encoder.encode(triple)
        expect(text @ same > text @ other, f"{triple[0]!r} is no nearer to {triple[1]!r} than to {triple[2]!r}")


def survives_awkward_text(encoder: Encoder) -> None:
    """Empty, huge and unusual texts give finite rows of the usual width."""
    width = encoder.encode(_TEXTS[:1]).shape[1]
    for text in AWKWARD_TEXTS:
        vector = encoder.encode([text])
        expect(vector.shape == (1, width) and np.isfinite(vector).all(), f"{text[:20]!r} did not")


def is_safe_on_threads(encoder: Encoder) -> None:
    """Threads can share it."""
    expect_same_on_threads(lambda text: encoder.encode([text]).tolist(), _TEXTS)


_CHECKS = (
    Check("contract_validation", has_an_id),
    Check("contract_validation", gives_one_row_a_text),
    Check("component_test", rows_have_unit_length),
    Check("component_test", is_deterministic),
    Check("component_test", ignores_its_neighbours),
    Check("component_test", keeps_meaning),
    Check("fault_test", survives_awkward_text),
    Check("fault_test", is_safe_on_threads),
)
