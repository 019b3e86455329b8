"""The stigmergic environment: fading markers in regions, which tell who is fit for work right now."""

from rootway.contracts.markers import MarkerView, Placement
from rootway.environment.environment import Environment, Work
from rootway.environment.markers import Placer
from rootway.environment.queries import Query
from rootway.environment.regions import Roster

__all__ = ["Environment", "MarkerView", "Placement", "Placer", "Query", "Roster", "Work"]
