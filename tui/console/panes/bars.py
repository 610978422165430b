"""The lines around the panes: where one is, what is wrong, what the engine does, and which keys help."""

import time

from rich.text import Text

from engine.clock import MINUTE, span
from engine.text.safety import one_line
from tui import marks
from tui.console.panes.lines import Lines, both_ends, clipped, dotted, wrapped

_HINTS = {
    "ranked": "m keep  e escalate  x dismiss  l later  u undo  s seed  / filter  o order  v view  r catch-up  R report",
    "drift": "[] hour  {} day  Enter posts  a add-to-seed  b bucket  z zone  + enlarge  T topics",
    "labels": "i relabel  I names  E places  L lexicon  y copy  n note  c confirmed  f false  + enlarge",
}


class Bar(Lines):
    """As tall as what it has to say, which may be nothing."""

    def draw(self) -> None:
        rows = len(self.drawn(self.app.size.width, 2))
        if self.display != bool(rows) or (rows and self.size.height != rows):
            self.display, self.styles.height = bool(rows), rows
        super().draw()


class Heading(Lines):
    def lines(self, width: int, height: int) -> list[Text]:
        session, palette, shown = self.console.session, self.console.palette, self.console.session.list
        following = shown.following if shown else True
        state = Text.assemble(("LIVE", palette["resource"]) if following else ("PAUSED", palette["quiet"]))
        waiting = [f"+{shown.new:,} new"] * bool(shown.new) if shown else []
        waiting += [f"{shown.new_urgent:,} urgent"] if shown and shown.new_urgent else []
        waiting += [f"{shown.risen:,} {'now ranked ' * (width >= 100)}higher"] if shown and shown.risen else []
        if waiting:
            state.append(" ").append(", ".join(waiting), f"{palette['alert']} reverse").append(" (r)", palette["quiet"])
        others = ", ".join(one_line(other.operator) for other in session.health.others)
        here = f"{session.operator}{f' with {others}' if others else ''}"
        right = dotted([here, one_line(session.workspace.folder.name)], palette["quiet"]).append(" ")
        name = Text.assemble((" Watchfloor ", f"{palette['accent']} reverse"), " ")
        seed = Text(one_line(session.view.seed) or "no seed (s)", "bold")
        room = width - state.cell_len - right.cell_len - 4
        if room < name.cell_len + min(seed.cell_len, 12):
            name = Text(" ")
        return [both_ends(Text.assemble(name, clipped(seed, max(8, room - name.cell_len)), "  ", state), right, width)]


class Legend(Bar):
    """Where the labels pane is too small to hold it."""

    def lines(self, width: int, height: int) -> list[Text]:
        console = self.console
        if console.sheet.page or console.wide or console.one_pane:
            return []
        lines = wrapped(console.palette.legend(), width)
        return [Text.assemble(" " * ((width - line.cell_len) // 2), line) for line in lines]


class Warnings(Bar):
    def lines(self, width: int, height: int) -> list[Text]:
        warnings = [
            Text(f" ! {one_line(text)}", self.console.palette["alert"]) for text in self.console.session.warnings
        ]
        lines = wrapped(warnings[0], width, 2, indent=3) if len(warnings) == 1 else warnings[:2]
        if len(warnings) > 2 or any(line.cell_len > width for line in lines):
            more = f"and {len(warnings) - 2} more (!) " if len(warnings) > 2 else "in full (!) "
            lines[-1] = both_ends(clipped(lines[-1], width - len(more) - 1), Text(more), width)
        return lines


class StatusLine(Lines):
    def lines(self, width: int, height: int) -> list[Text]:
        for squeeze in range(4):
            left, right = self._facts(squeeze), self._flags(squeeze)
            if left.cell_len + right.cell_len + 2 <= width:
                break
        return [both_ends(left, right, width)]

    def _facts(self, squeeze: int) -> Text:
        """The higher `squeeze`, the less is said, down to the count and the engine's progress."""
        session, palette = self.console.session, self.console.palette
        totals, tasks = session.health.totals, session.health.tasks
        listing = session.list.listing if session.list else None
        newest = listing.survey.search.newest if listing else None
        age = time.time() - newest if newest else 0
        ago = "in the future" if age < -5 * MINUTE else "just now" if age < MINUTE else f"{span(age)} ago"
        model = listing.snapshot.word_vectors if listing else None
        behind = listing.snapshot.corpus.text_count - model.trained_on if listing and model else 0
        too_few = totals.posts and listing and not model and session.health.doing == "idle"
        if squeeze:  # a file's name goes first, then all but one task
            tasks = [f"reading {t.split()[-1]}" if t.startswith("reading ") and t[-1] == "%" else t for t in tasks]
            tasks = sorted(tasks, key=lambda task: not task.endswith("%"))[: 1 if squeeze > 1 else None]
        return dotted(
            [
                Text.assemble((f" {totals.posts:,} post{'s' * (totals.posts != 1)}", palette["plain"])),
                f"newest {ago}" if newest and squeeze < 3 else "",
                f"{totals.rejected:,} rejected (F)" if totals.rejected and squeeze < 2 else "",
                Text(", ".join(tasks), palette["plain"]) if tasks else f"engine {session.health.doing}",
                "too few posts for Word2Vec" if too_few and squeeze < 2 else "",
                f"Word2Vec {behind:,} texts behind" if behind > 0 and not squeeze else "",
            ],
            palette["quiet"],
        )

    def _flags(self, squeeze: int) -> Text:
        watches, stretch, palette = self.console.session.watches, self.console.drift.stretch, self.console.palette
        surging = stretch.surging[: max(1, 3 - squeeze)] if stretch else []
        unread, urgent = sum(watch.unread for watch in watches), sum(watch.urgent for watch in watches)
        watched = f"{'watches' if squeeze < 3 else 'w'} {unread:,}{f' ({urgent:,}{marks.URGENT})' if urgent else ''}"
        disputes = self.console.session.disputes
        flags = [
            Text(f"{disputes:,} disputed", palette["alert"]) if disputes else "",
            Text(watched, palette["alert" if urgent else "quiet"]) if watches else "",
            Text(f"surge: {', '.join(surging)}", palette["alert"]) if surging else "",
        ]
        return dotted(flags).append(" ")


class Hints(Bar):
    def lines(self, width: int, height: int) -> list[Text]:
        console, page = self.console, self.console.sheet.page
        if console.keyboard.waiting:
            return [Text(" Working… Keys typed now wait their turn. Esc drops them.", "bold")]
        if console.prompt.is_open:
            return []
        if message := console.session.message or " ".join(console.chores.values()):
            return wrapped(Text(f" {message}", "bold"), width, 2, indent=1)
        hints = f"Esc back  {page.hints}" if page else _HINTS[console.pane.id or ""]
        line, last = Text(" "), Text.assemble(("?", console.palette["accent"]), " help ")
        for key, _, meaning in (hint.partition(" ") for hint in hints.split("  ") if hint):
            hint = Text.assemble((key, console.palette["accent"]), f" {meaning.replace('-', ' ')}  ")
            if line.cell_len + hint.cell_len + last.cell_len <= width:
                line += hint
        line.rstrip()
        return [both_ends(line, last, width)]
