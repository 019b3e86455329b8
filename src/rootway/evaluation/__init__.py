"""Measuring a router, and deciding with evidence whether another is better."""

from rootway.evaluation.acceptance import admit_for, evaluate, judge
from rootway.evaluation.case_files import load_cases
from rootway.evaluation.corpus import Case, Corpus
from rootway.evaluation.gates import Gate, Limits, gate, none_of
from rootway.evaluation.packet import Packet
from rootway.evaluation.scorecard import Scorecard, score
from rootway.evaluation.subject import Answer, Subject, answer_of, function_subject
from rootway.evaluation.trial import Result, Trial, run_trial

__all__ = [
    "Answer",
    "Case",
    "Corpus",
    "Gate",
    "Limits",
    "Packet",
    "Result",
    "Scorecard",
    "Subject",
    "Trial",
    "admit_for",
    "answer_of",
    "evaluate",
    "function_subject",
    "gate",
    "judge",
    "load_cases",
    "none_of",
    "run_trial",
    "score",
]
