"""Rewrite storm/ from story.toml and phrases.toml, the same on every run: `python -m sample_data.generate`."""

import json
import random
import re
import tomllib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import cycle
from pathlib import Path
from typing import Any

from sample_data import STORM

RANDOM_SEED = 914
START = datetime(2025, 9, 14, tzinfo=UTC)
HOUR = 3600
HOURS = 24
COAST = (27.4, -61.2)  # Open ocean, so that no invented emergency lands on a real home.
REPOST_LENGTH = 140
TAGGED_PER_LINE = 3  # Any more, and one wording crowds the top of the ranking.

_CHOICE = re.compile(r"\{([^{}]*)\}")
_STORY_LINE = re.compile(r"(?:(\d+)\* )?(?:(\w+)> )?(.+)")


@dataclass(frozen=True)
class Draft:
    second: int
    author: str
    text: str
    reposts: int = 0
    located: bool = False


def material(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


class Crowd:
    """Everyone who posts during the day."""

    def __init__(self) -> None:
        self.random = random.Random(RANDOM_SEED)
        self.phrases = material("phrases")
        self.said: set[str] = set()

    def fill(self, line: str) -> str:
        """Settle every {choice}, innermost first."""
        while choice := _CHOICE.search(line):
            options = self.fill(self.phrases["words"].get(choice[1], choice[1])).split("|")
            line = line[: choice.start()] + self.random.choice(options) + line[choice.end() :]
        return line

    def story(self) -> Iterator[Draft]:
        for hour, block in enumerate(material("story")["hours"]):
            lines = _STORY_LINE.findall(block)
            seconds = sorted(self.random.sample(range(HOUR * 3 // 4), len(lines)))
            for second, (reposts, author, text) in zip(seconds, lines, strict=True):
                count = int(reposts) if reposts else self.random.choice([0, 0, 0, 0, 1, 2])
                yield Draft(hour * HOUR + second, author or self.fill("{handle}"), text, count)

    def unsaid(self, lines: Iterator[str]) -> tuple[str, str]:
        """The next line that yields a wording nobody has used, and that wording."""
        for _ in range(1000):
            line = next(lines)
            if (text := self.fill(line)) not in self.said:
                self.said.add(text)
                return line, text
        raise ValueError("A thread in phrases.toml has run out of wordings: add lines or lower its posts.")

    def voice(self, text: str, asides: str) -> str:
        if self.random.random() < 0.3:
            text += (" " if text[-1] in ".?!🔥🎂" or "://" in text else ". ") + self.fill(f"{{{asides}}}")
        if "://" in text:
            return text
        return self.random.choices([text, text.lower(), text.upper()], [83, 15, 2])[0]

    def thread(self, thread: dict[str, Any]) -> Iterator[Draft]:
        lines = thread["lines"].splitlines()
        turns = cycle(self.random.sample(lines, len(lines)))
        tagged: Counter[str] = Counter()
        tag_share = 0 if thread.get("unnamed") else TAGGED_PER_LINE * len(lines) / sum(thread["posts"])
        for hour, posts in enumerate(thread["posts"], thread["start"]):
            for _ in range(posts):
                line, text = self.unsaid(turns)
                text = self.voice(text, thread["asides"])
                if self.random.random() < tag_share and tagged[line] < TAGGED_PER_LINE:
                    tagged[line] += 1
                    text += " " + self.random.choice(self.phrases["tags"])
                second = hour * HOUR + self.random.randrange(HOUR)
                reposts = self.random.choices([0, 1, 3], [96, 3, 1])[0]
                yield Draft(second, self.fill("{handle}"), text, reposts, located=self.random.random() < 0.04)

    def reposts(self, original: Draft) -> Iterator[Draft]:
        for _ in range(original.reposts):
            text = f"RT @{original.author}: {original.text}"
            if len(text) > REPOST_LENGTH and self.random.random() < 0.3:
                text = text[: REPOST_LENGTH - 1].partition("https://")[0] + "…"
            second = original.second + 5 + int(self.random.triangular(0, HOUR, 0))
            if second < HOURS * HOUR:
                yield Draft(second, self.fill("{handle}"), text)

    def day(self) -> Iterator[dict[str, Any]]:
        drafts = list(self.story())
        for thread in [*self.phrases["threads"], self.phrases["chatter"]]:
            drafts += self.thread(thread)
        drafts += [repost for draft in drafts for repost in self.reposts(draft)]
        for number, draft in enumerate(sorted(drafts, key=lambda draft: draft.second), 1):
            post: dict[str, Any] = {
                "id": f"urn:invented:odalys:{number:06}",
                "text": draft.text,
                "created_at": f"{START + timedelta(seconds=draft.second):%Y-%m-%dT%H:%M:%SZ}",
                "author": draft.author,
            }
            if draft.located:
                post["latitude"], post["longitude"] = (round(at + self.random.uniform(-0.1, 0.1), 4) for at in COAST)
            yield post


def write(folder: Path) -> None:
    files: dict[str, list[str]] = {}
    for post in Crowd().day():
        files.setdefault(post["created_at"][:13], []).append(json.dumps(post, ensure_ascii=False) + "\n")
    folder.mkdir(parents=True, exist_ok=True)
    for hour, lines in files.items():
        (folder / f"odalys-{hour}.jsonl").write_text("".join(lines), encoding="utf-8", newline="\n")


if __name__ == "__main__":
    write(STORM)
