"""Putting every case to a subject, once."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from traceback import extract_tb

from msgspec import Struct
from msgspec.structs import replace

from rootway.contracts.errors import InputError
from rootway.evaluation.corpus import Case, Corpus
from rootway.evaluation.subject import Answer, Routes, Subject, answer_of
from rootway.runtime.parallel import spread

Progress = Callable[[int], object]

_BATCH_CASES = 100


class Result(Struct, frozen=True, gc=False):
    """`answer` is None when the attempt raised `error`, which is never a pass."""

    case: Case
    sealed: bool
    answer: Answer | None
    seconds: float
    error: str | None = None

    @property
    def right(self) -> bool:
        """A question is never right, and neither is a failure."""
        answer, case = self.answer, self.case
        if answer is None or answer.disposition == "router_failure":
            return False
        if case.not_mission is not None:
            return answer.mission != case.not_mission
        return answer.disposition == "no_match" if case.mission is None else answer.mission == case.mission


class Trial(Struct, frozen=True):
    """`results` has, for each corpus by name, the cases that count, in their order."""

    subject: Subject
    corpora: tuple[Corpus, ...]
    results: dict[str, tuple[Result, ...]]
    seconds: float

    def of(self, *partitions: str) -> list[Result]:
        """The results in these partitions, or with none named, in all."""
        chosen = (corpus for corpus in self.corpora if not partitions or corpus.partition in partitions)
        return [result for corpus in chosen for result in self.results[corpus.name]]


class _Prompt(Struct, frozen=True, gc=False):
    """All that a subject is shown of a case."""

    place: tuple[int, int]
    text: str
    thread: str | None
    reply: str | None


class _Reply(Struct, frozen=True, gc=False):
    place: tuple[int, int]
    answer: Answer | None
    seconds: float
    error: str | None


def run_trial(
    subject: Subject, corpora: Sequence[Corpus], *, workers: int | None = None, progress: Progress | None = None
) -> Trial:
    """A long run is shared among `workers` processes, by default as the cores allow, if the subject is divisible."""
    start, batches = time.perf_counter(), list(_batches(corpora))
    threaded = (prompt.text for batch in batches for prompt in batch if prompt.thread)
    divisible = len(batches) > 1 and workers != 1 and subject.is_divisible and subject.is_divisible(threaded)
    elsewhere = partial(_answering, replace(subject, is_divisible=None)) if divisible else None
    replies: dict[tuple[int, int], _Reply] = {}
    with _answering(subject) as answer:
        for batch in spread(answer, elsewhere, batches, workers):
            replies.update((reply.place, reply) for reply in batch)
            if progress:
                progress(len(batch))
    results = {
        corpus.name: tuple(
            Result(case, corpus.sealed, reply.answer, reply.seconds, reply.error)
            for row, case in enumerate(corpus.cases)
            if case.counts and (reply := replies.get((index, row)))
        )
        for index, corpus in enumerate(corpora)
    }
    return Trial(subject, tuple(corpora), results, time.perf_counter() - start)


def _batches(corpora: Sequence[Corpus]) -> Iterator[list[_Prompt]]:
    """A thread is never split, and is renamed, so that no two corpora share one and its name gives nothing away."""
    batch: list[_Prompt] = []
    for index, corpus in enumerate(corpora):
        conversations: dict[str | int, list[int]] = {}
        for row, case in enumerate(corpus.cases):
            conversations.setdefault(case.thread or row, []).append(row)
        for rows in conversations.values():
            thread = f"eval-{index}-{rows[0]}" if corpus.cases[rows[0]].thread else None
            batch += [_Prompt((index, row), corpus.cases[row].text, thread, corpus.cases[row].reply) for row in rows]
            if len(batch) >= _BATCH_CASES:
                yield batch
                batch = []
    if batch:
        yield batch


@contextmanager
def _answering(subject: Subject) -> Iterator[Callable[[list[_Prompt]], list[_Reply]]]:
    with subject.open() as router:
        yield lambda batch: [_answer(subject, router, prompt) for prompt in batch]


def _answer(subject: Subject, router: Routes, prompt: _Prompt) -> _Reply:
    start = time.perf_counter()
    try:
        said = router.route(prompt.text, thread=prompt.thread)
        seconds = time.perf_counter() - start
        if prompt.reply is not None:
            router.observe(said, reply=prompt.reply)
        if not isinstance(said, Answer):
            said = subject.describe(router, said, prompt.text) if subject.describe else answer_of(said)
    except Exception as error:
        return _Reply(prompt.place, None, time.perf_counter() - start, describe_error(error))
    return _Reply(prompt.place, said, seconds, None)


def describe_error(error: Exception) -> str:
    """Only our own refusals are quoted, since any other message could repeat the turn."""
    if isinstance(error, InputError):
        return f"refused: {error}"
    frame = extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {Path(frame.filename).name}:{frame.lineno}"
