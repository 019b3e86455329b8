"""Calls to models. Everything that names a vendor stays in this package."""

from rootway.adapters.models.client import Models
from rootway.adapters.models.wires import check_providers

__all__ = ["Models", "check_providers"]
