"""A packet for people to read. Every word of it is derived from the packet."""

from rootway.evaluation.report.page import render_html
from rootway.evaluation.report.terminal import render_text

__all__ = ["render_html", "render_text"]
