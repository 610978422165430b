"""Reading what an operator types, and editing the lexicon. No NumPy."""
# ruff: noqa: F401

from engine.labels.lexicon import LEAST_RADIUS, NONE, entry, set_label, set_radius
from engine.relevance.seed import Seed
from engine.text.words import LINK, body_bounds, content_words
from engine.triage.filter_syntax import parse_filter, term
