"""How much `brief` and `figures` tell a duty officer.

python -m benchmarks.picture DATA briefing
"""

import argparse
import json
import re
import sys
import time
from collections import Counter
from pathlib import Path
from statistics import mean

from benchmarks.corpus import read_crisislex, read_lines
from benchmarks.score import run
from engine.text.words import body_of, content_words

PRODUCT = [str(Path(sys.executable).with_name("watchfloor"))]


def in_time_order(path: Path) -> list[dict]:
    return sorted((read_crisislex if path.suffix == ".csv" else read_lines)(path), key=lambda post: post["created_at"])


def most_reposted(posts: list[dict], seed: str, rows: int) -> list[str]:
    """What an analyst would try first."""
    worded = [(tuple(content_words(body_of(p["text"]))), p["text"]) for p in posts if seed in p["text"].lower()]
    first = dict(reversed(worded))
    return [first[words] for words, _ in Counter(words for words, _ in worded).most_common(rows)]


def facts_told(data: Path, rows: int, only_news: bool, options: list[str]) -> None:
    """With `only_news`, the stream is cut where half of its facts are out, and only the rest count."""
    shares = []
    for path in sorted(data.glob("facts/*.json")):
        key = json.loads(path.read_text())
        posts = later = in_time_order(data / key["file"])
        facts, asked = [re.compile(fact["pattern"], re.I | re.S) for fact in key["facts"]], ["--seed", key["seed"]]
        if only_news:
            out = {fact: min(p["created_at"] for p in posts if fact.search(p["text"])) for fact in facts}
            since = sorted(out.values())[len(out) // 2]
            facts, asked = [fact for fact in facts if out[fact] >= since], [*asked, "--since", since]
            later = [post for post in posts if post["created_at"] >= since]
        briefed, seconds = run(PRODUCT, "brief", posts, *asked, "--top", str(rows), *options)
        lists = [row["text"] for row in briefed], most_reposted(later, key["seed"], rows)
        shares.append([mean(any(fact.search(text) for text in texts) for fact in facts) for texts in lists])
        print(f"{path.stem:10} {shares[-1][0]:.2f} in {seconds:.1f} s; most reposted {shares[-1][1]:.2f}", flush=True)
    print("mean       {:.2f}; most reposted {:.2f}".format(*map(mean, zip(*shares, strict=True))))


def tolls(data: Path, options: list[str]) -> None:
    moments, right, began = json.loads((data / "tolls.json").read_text()), 0, time.perf_counter()
    for moment in moments:
        posts = [post for post in in_time_order(data / moment["file"]) if post["created_at"] < moment["at"]]
        figures, _ = run(PRODUCT, "figures", posts, "--seed", moment["seed"], *options)
        toll = next((row["value"] for row in figures if row["measure"] == "dead" and row["current"]), 0)
        right += moment["low"] <= toll <= moment["high"]
        print(f"{moment['file']} at {moment['at']}: {toll}, for {moment['low']} to {moment['high']}", flush=True)
    print(f"right at {right} of {len(moments)} moments, in {(time.perf_counter() - began) / len(moments):.1f} s each")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("check", choices=("briefing", "news", "figures"))
    parser.add_argument("--encode", help="passed on to the command")
    arguments = parser.parse_args()
    options = ["--encode", arguments.encode] if arguments.encode else []
    if arguments.check == "figures":
        tolls(arguments.data, options)
    else:
        only_news = arguments.check == "news"
        facts_told(arguments.data, 25 if only_news else 50, only_news, options)


if __name__ == "__main__":
    main()
