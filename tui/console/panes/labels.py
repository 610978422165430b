"""Pane 3: the story under the cursor, with its labels, its six-question card, and why it ranks where it does."""

from dataclasses import asdict
from typing import TYPE_CHECKING

from rich.text import Text

from engine.clock import shown
from tui import marks
from tui.console.panes.lines import Lines, dotted, step, wrapped

if TYPE_CHECKING:
    from engine.triage.desk import Listing
    from engine.triage.stories import Story
    from tui.console.app import Console

_CARD_INKS = {"where": "place", "when": "time", "who": "people", "what": "danger", "why": "risk", "weapon": "weapon"}


def story_lines(console: "Console", listing: "Listing", story: "Story", width: int, *, roomy: bool) -> list[Text]:
    from engine.labels.card import card
    from engine.triage.stories import reasons

    palette, zone, post = console.palette, console.session.zone, story.post
    quiet, standing = palette["quiet"], listing.ledger.standing(story.number)
    answers = [
        Text.assemble((f"{question:7}" if roomy else f"{question} ", quiet), (", ".join(said) or "–", palette[ink]))
        if said
        else Text(f"{question:7}–" if roomy else f"{question} –", quiet)
        for (question, said), ink in zip(asdict(card(post.text, story.spans)).items(), _CARD_INKS.values(), strict=True)
    ]
    authors = f" by {story.authors:,} author{'s' * (story.authors > 1)}" if story.authors else ""
    copies = f"{story.copies:,} copies{authors}, first {shown(story.first_seen, zone)}" if story.copies > 1 else ""
    why, survey = reasons(listing.survey, story.text), listing.survey
    scores = f"relevance {survey.story_relevance[story.number]:.0f}, urgency {survey.story_urgency[story.number]:.0f}"
    decisions = [
        Text(f"{marks.VERDICT_WORDS.get(entry.value, entry.value)} by {entry.operator}, {shown(entry.at, zone)}", ink)
        for entry in dict.fromkeys((*standing.verdicts[:1], *standing.states[:1], *standing.disputed))
        for ink in [palette["alert" if entry.field == "state" else entry.value]]
    ]
    if standing.disputed:
        decisions.insert(0, Text("Decided at the same moment. Decide again to settle it.", palette["alert"]))
    blocks = [
        [palette.labelled(post.text, story.spans, named=console.label_names)],
        decisions + [Text.assemble((f"{note.operator}: ", quiet), note.value) for note in standing.notes],
        answers if roomy else [Text("  ").join(answers)],
        [
            dotted([post.author and f"@{post.author}", shown(post.created_at, zone), story.kind, copies], quiet),
            dotted([scores, f"scored by {why.stage}", "" if why.holds_seed else "lacks the seed"], quiet),
            Text.assemble(("carried by ", quiet), ", ".join(why.words) or "no one word"),
        ],
    ]
    lines: list[Text] = []
    for block in filter(None, blocks):
        lines += [
            line
            for text in block
            for line in wrapped(Text(text.plain.replace("\n", " "), text.style, spans=text.spans), width)
        ]
        lines += [Text()] * roomy
    return lines


class LabelsPane(Lines):
    _top = 0
    _story: int | None = None

    def move(self, direction: str) -> None:
        self._top = max(0, self._top + step(direction, self.content_size.height - 2))

    def lines(self, width: int, height: int) -> list[Text]:
        console, session = self.console, self.console.session
        legend = wrapped(console.palette.legend(named=console.label_names), width)
        room, story = max(1, height - len(legend)), session.story
        body = [Text("The selected post shows here.", console.palette["quiet"])]
        if story and session.list:
            self._top, self._story = self._top if story.number == self._story else 0, story.number
            body = story_lines(console, session.list.listing, story, width, roomy=room >= 16)
        self._top = max(0, min(self._top, len(body) - room))
        self.title("3 Labels", "more: Enter" if self._top + room < len(body) else "")
        return (body[self._top :] + [Text()] * room)[:room] + legend
