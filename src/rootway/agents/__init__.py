"""Which agent has earned the work: scores, Hebbian weights, trust, and the one ranking that uses them."""

from rootway.agents.explanation import choice_to_dict, explain_choice
from rootway.agents.hebbian import HebbianWeightManager
from rootway.agents.ranking import replay_choice
from rootway.agents.registry import AgentRegistry
from rootway.agents.router import CandidateScore, HebbianRouter, RoutingDecision

__all__ = [
    "AgentRegistry",
    "CandidateScore",
    "HebbianRouter",
    "HebbianWeightManager",
    "RoutingDecision",
    "choice_to_dict",
    "explain_choice",
    "replay_choice",
]
