"""The live environment of a router: shared through the store, and written off the path."""

from rootway.runtime.colony.colony import Colony
from rootway.runtime.colony.markers import Markers

__all__ = ["Colony", "Markers"]
