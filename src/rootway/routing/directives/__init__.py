"""The one interpreter of what the operator tells the router."""

from rootway.routing.directives.names import name_key
from rootway.routing.directives.reader import VERSION, DirectiveReader

__all__ = ["VERSION", "DirectiveReader", "name_key"]
