"""The contract of each replaceable part, as checks that anyone can run on their own."""

from rootway.evaluation.suites.encoder import check_encoder
from rootway.evaluation.suites.harness import ContractError, SuiteReport, part_digest
from rootway.evaluation.suites.policy import check_policy
from rootway.evaluation.suites.scorer import check_scorer
from rootway.evaluation.suites.selector import check_selector

__all__ = [
    "ContractError",
    "SuiteReport",
    "check_encoder",
    "check_policy",
    "check_scorer",
    "check_selector",
    "part_digest",
]
