"""The posts that the urgency heads learn from, with each set's labels turned into our kinds."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path

from training.datasets import Example, measured_ids, read_idrisi, read_t6, read_t26

EXAMPLES = Path(__file__).with_name("urgency_examples.toml")
INVENTED = "invented"
OFF_TOPIC = "chatter"
OFF_TOPIC_STRIDE = 5
"""One off-topic post of CrisisLexT6 in five gives about as many as CrisisLexT26's own unrelated posts."""

# A coarse category allows several kinds, and training counts any of them as correct.
KINDS_OF_CATEGORY = {
    "Affected individuals": "casualties missing evacuation",
    "Caution and advice": "warning evacuation",
    "Donations and volunteering": "donations",
    "Infrastructure and utilities": "damage",
    "Other Useful Information": "news",
    "Sympathy and support": "sympathy",
    "affected_individuals_and_help": "casualties missing evacuation donations help",
    "caution_advice_and_crisis_updates": "warning news",
    "caution_and_advice": "warning",
    "displaced_people_and_evacuations": "evacuation",
    "infrastructure_and_utilities_damage": "damage",
    "infrastructure_and_utility_damage": "damage",
    "injured_or_dead_people": "casualties",
    "missing_or_found_people": "missing",
    "relevant": "news sympathy",
    "requests_or_urgent_needs": "donations help",
    "rescue_volunteering_or_donation_effort": "donations",
}


@dataclass(frozen=True)
class TrainingPost:
    text: str
    event: str
    kinds: frozenset[str]
    """The kinds that it may be; empty when its set does not say."""
    priority: str = ""
    """The assessors' priority, which alone is used for measuring."""
    model_priority: str = ""


def read_training_posts(data: Path) -> list[TrainingPost]:
    examples = tomllib.loads(EXAMPLES.read_text(encoding="utf-8"))
    calls, measured = set(examples["call_ids"].split()), measured_ids(data)
    graded = {id: priority for priority, ids in examples["priority_ids"].items() for id in ids.split()}
    posts = [
        TrainingPost(
            post.text,
            post.event,
            frozenset(["help"]) if post.id in calls else _kinds(post),
            post.priority,
            graded.get(post.id, ""),
        )
        for post in read_t26(data) + read_idrisi(data)
        if post.id not in measured
    ]
    off_topic = [post.text for post in read_t6(data) if post.relatedness == "off-topic"][::OFF_TOPIC_STRIDE]
    posts += [TrainingPost(text, OFF_TOPIC, frozenset(["unrelated"])) for text in off_topic]
    # People write in all capitals or none, and the encoder is case-sensitive, so each post is added in three forms.
    return posts + [
        TrainingPost(form, INVENTED, frozenset([kind]))
        for kind, lines in examples["invented"].items()
        for text in lines.splitlines()
        for form in (text, text.upper(), re.sub(r"[,.!?:']", "", text.lower()))
    ]


def _kinds(post: Example) -> frozenset[str]:
    if post.relatedness == "Not related":
        return frozenset(["unrelated"])
    kinds = " ".join(KINDS_OF_CATEGORY.get(category, "") for category in post.category.split(",")).split()
    if not kinds and post.relatedness.startswith("Related"):
        return frozenset(["news", "sympathy"])
    return frozenset(kinds)
