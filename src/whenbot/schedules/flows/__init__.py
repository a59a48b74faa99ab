"""Flows: fixed tool steps, written in YAML with Liquid templates. Pure: whether a tool exists is not checked.

PyYAML and python-liquid are imported on first use, so the modules that need them are imported inside functions.
"""

from whenbot.schedules.flows.distilling import Distilled, distill
from whenbot.schedules.flows.documents import Document, read_flow, write_flow
from whenbot.schedules.flows.parameters import bind
from whenbot.schedules.flows.running import FlowBroken, Scope, holds, named_texts, output_of, step_of
from whenbot.schedules.flows.traces import why_left_out

__all__ = [
    "Distilled",
    "Document",
    "FlowBroken",
    "Scope",
    "bind",
    "distill",
    "holds",
    "named_texts",
    "output_of",
    "read_flow",
    "step_of",
    "why_left_out",
    "write_flow",
]
