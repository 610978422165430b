"""The single lines around the panes: where one is, what is wrong, what the engine does, and which keys help."""

import time

from rich.text import Text

from engine.clock import MINUTE, span
from engine.text.safety import one_line
from tui.console.panes.lines import Lines, dotted, fitted, wrapped

_HINTS = {
    "ranked": "m keep  e escalate  x dismiss  l later  u undo  s seed  / filter  o order  v view  r catch-up  R report",
    "drift": "[] hour  {} day  Enter posts  a add-to-seed  b bucket  z zone  + enlarge  T topics",
    "labels": "i relabel  I names  E places  L lexicon  y copy  n note  c confirmed  f false  + enlarge",
}


def _both_ends(left: Text, right: Text, width: int) -> Text:
    right = fitted(right, min(right.cell_len, max(width // 3, width - left.cell_len - 1)))
    return fitted(left, width - right.cell_len - 1) + Text(" ") + right


class Heading(Lines):
    def lines(self, width: int, height: int) -> list[Text]:
        session, palette = self.console.session, self.console.palette
        following, new = (session.list.following, session.list.new) if session.list else (True, 0)
        seed = fitted(Text(session.view.seed or "no seed"), min(len(session.view.seed) * 2 or 7, width // 4))
        seed.rstrip()
        left = Text.assemble((" Watchfloor ", f"{palette['accent']} reverse"), " ", (seed.plain, "bold"), "  ")
        left.append("LIVE" if following else "PAUSED", palette["resource" if following else "quiet"])
        if new:
            left.append(" ").append(f"+{new:,} new", f"{palette['alert']} reverse").append(" (r)", palette["quiet"])
        others = ", ".join(other.operator for other in session.pulse.others)
        here = f"{session.operator}{f' with {others}' if others else ''}"
        return [
            _both_ends(left, dotted([here, one_line(session.workspace.folder.name) + " "], palette["quiet"]), width)
        ]


class Warnings(Lines):
    def draw(self) -> None:
        rows = min(2, len(self.lines(self.app.size.width, 2)))
        if self.display != bool(rows) or (rows and self.size.height != rows):
            self.display, self.styles.height = bool(rows), rows
        super().draw()

    def lines(self, width: int, height: int) -> list[Text]:
        warnings = [
            Text(f" ! {one_line(text)}", self.console.palette["alert"]) for text in self.console.session.warnings
        ]
        if len(warnings) > 2:
            warnings[1] = _both_ends(warnings[1], Text(f"and {len(warnings) - 2} more (!)"), width)
        return wrapped(warnings[0], width, 2) if len(warnings) == 1 else warnings


class StatusLine(Lines):
    def lines(self, width: int, height: int) -> list[Text]:
        console, palette = self.console, self.console.palette
        session, totals = console.session, console.session.pulse.totals
        listing = session.list.listing if session.list else None
        newest = listing.survey.search.newest if listing else None
        age = time.time() - newest if newest else 0
        ago = "dated ahead of this clock" if age < -5 * MINUTE else "just now" if age < MINUTE else f"{span(age)} ago"
        model = listing.snapshot.word_vectors if listing else None
        behind = listing.snapshot.corpus.text_count - model.trained_on if listing and model else 0
        left = dotted(
            [
                Text(f" {totals.posts:,} post{'s' * (totals.posts != 1)}"),
                newest and f"newest {ago}" or "",
                f"{totals.rejected:,} rejected (F)" if totals.rejected else "",
                Text(f"engine {session.pulse.doing}" if " " not in session.pulse.doing else session.pulse.doing),
                "too few posts for Word2Vec"
                if totals.posts and listing and not model and session.pulse.doing == "idle"
                else "",
                f"Word2Vec {behind:,} texts behind" if behind > 0 else "",
            ],
            palette["quiet"],
        )
        surging = console.drift.stretch.surging[:3] if console.drift.stretch else []
        unread, urgent = (sum(getattr(watch, count) for watch in session.watches) for count in ("unread", "urgent"))
        watched = f"watches {unread:,}{f' ({urgent:,}!)' if urgent else ''}" if session.watches else ""
        flags = dotted([watched, f"surge: {', '.join(surging)}" if surging else ""], palette["alert"])
        return [_both_ends(left, flags.append(" "), width)]


class Hints(Lines):
    def lines(self, width: int, height: int) -> list[Text]:
        console = self.console
        if message := console.session.message:
            return [Text(f" {message}", "bold")]
        page = console.sheet.page
        hints = f"{page.hints}  Esc back" if page else _HINTS[console.pane.id or ""]
        line, last = Text(" "), Text.assemble(("?", console.palette["accent"]), " help ")
        for key, _, meaning in (hint.partition(" ") for hint in hints.split("  ") if hint):
            hint = Text.assemble((key, console.palette["accent"]), f" {meaning.replace('-', ' ')}  ")
            if line.cell_len + hint.cell_len + last.cell_len <= width + 1:
                line += hint
        line.rstrip()
        return [_both_ends(line, last, width)]
