"""The signs that carry meaning, so that colour never has to."""

TRENDS = {"new": "+", "rising": "↑", "falling": "↓", "steady": " "}
VERDICT_WORDS = {"keep": "kept", "escalate": "escalated", "dismiss": "dismissed", "later": "later"}
CURSOR = "▶"
SELECTED = "■"
UNSEEN = "•"
GUESSED = "~"
URGENT = "!"
LINK = "‹link›"
