"""Putting every case to a subject, once."""

import multiprocessing
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from traceback import extract_tb

from msgspec import Struct

from rootway.contracts.errors import InputError
from rootway.evaluation.corpus import Case, Corpus
from rootway.evaluation.subject import Answer, Routes, Subject, answer_of

Progress = Callable[[int], object]

_BATCH_CASES = 200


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
    subject: Subject, corpora: Sequence[Corpus], *, workers: int = 1, progress: Progress | None = None
) -> Trial:
    """With several `workers`, each is a process, so the subject must be built of importable things."""
    start = time.perf_counter()
    replies: dict[tuple[int, int], _Reply] = {}
    for batch in _answer_all(subject, _batches(corpora), workers):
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


def _answer_all(subject: Subject, batches: Iterator[list[_Prompt]], workers: int) -> Iterator[list[_Reply]]:
    if workers == 1:
        with subject.open() as router:
            yield from ([_answer(subject, router, prompt) for prompt in batch] for batch in batches)
        return
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _Worker.start, (subject,))
    try:
        yield from pool.map(_Worker.answer, batches)
    finally:
        pool.shutdown(cancel_futures=True)


class _Worker:
    """The one router of a worker process, which lasts as long as the process."""

    subject: Subject
    router: Routes
    resources = ExitStack()

    @classmethod
    def start(cls, subject: Subject) -> None:
        cls.subject, cls.router = subject, cls.resources.enter_context(subject.open())

    @classmethod
    def answer(cls, batch: list[_Prompt]) -> list[_Reply]:
        return [_answer(cls.subject, cls.router, prompt) for prompt in batch]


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
