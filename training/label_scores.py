"""Measures word labels: `python -m training.label_scores DATA [--left-out] [--paper]`."""

import argparse
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from pathlib import Path
from statistics import mean

from engine.encoder.encoder import Encoder
from engine.labels.labeller import Labeller
from engine.labels.lexicon import shipped_lexicon
from engine.labels.paper import label_as_paper
from engine.labels.spans import LABELS, Span
from engine.labels.tagger import Tagger
from training.label_posts import read_places, read_words, training_posts

Method = Callable[[Sequence[str]], list[list[Span]]]
Pair = tuple[Counter, Counter]


def f1(pairs: Sequence[Pair]) -> float:
    """From each post's true and found items."""
    return 2 * sum((a & b).total() for a, b in pairs) / max(1, sum(a.total() + b.total() for a, b in pairs))


def labelled_words(text: str, spans: Iterable[Span], labels: Sequence[str] = LABELS) -> Counter:
    return Counter((w, s.label) for s in spans if s.label in labels for w in re.findall(r"\w+", text[s.start : s.end]))


def tag_all(tagger: Tagger, encoder: Encoder, texts: Sequence[str]) -> list[list[Span]]:
    tagged: dict[int, list[Span]] = {}
    for batch in encoder.batches(texts):
        tagged.update(zip(batch.rows.tolist(), tagger.tag(texts, batch), strict=True))
    return [tagged[row] for row in range(len(texts))]


def word_scores(data: Path, method: Method) -> dict[str, float]:
    """Word-level F1 for each label, and for all together."""
    posts = read_words(data)
    found = list(zip(posts, method([post.text for post in posts]), strict=True))
    return {
        name: f1([(labelled_words(p.text, p.spans or (), only), labelled_words(p.text, s, only)) for p, s in found])
        for name, only in {**{label: (label,) for label in LABELS}, "all labels": LABELS}.items()
    }


def place_scores(data: Path, language: str, method: Method, events: Sequence[str] = ()) -> dict[str, float]:
    """Exact-match F1 of each post's set of place names, for each event's `dev` split, and their mean."""
    posts = [(post, names) for post, names in read_places(data, language, "dev") if not events or post.event in events]
    pairs: dict[str, list[Pair]] = defaultdict(list)
    for (post, names), spans in zip(posts, method([post.text for post, _ in posts]), strict=True):
        found = {post.text[span.start : span.end].lower() for span in spans if span.label == "place"}
        pairs[post.event].append((Counter(names), Counter(found)))
    scores = {event: f1(each) for event, each in pairs.items()}
    return scores | {"mean": mean(scores.values())}


def _show(title: str, scores: dict[str, float]) -> None:
    print(title, *(f"  {name:32} {score:.3f}" for name, score in scores.items()), sep="\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--left-out", action="store_true", help="also retrain without every third English event")
    parser.add_argument("--paper", action="store_true", help="also measure the paper's method")
    args = parser.parse_args()
    encoder, labeller = Encoder.load(), Labeller(shipped_lexicon())
    methods: dict[str, Method] = {
        "tagger": partial(tag_all, Tagger.load(), encoder),
        "lexicon alone": lambda texts: [labeller.spans(text) for text in texts],
    }
    for name, method in methods.items():
        _show(f"Words, {name}", word_scores(args.data, method))
        _show(f"Places in English, {name}", place_scores(args.data, "en", method))
    _show("Places in Arabic, tagger", place_scores(args.data, "ar", methods["tagger"]))
    if args.paper:
        stream = [post.text for post in training_posts(args.data)]  # its vocabulary needs a stream to count in

        def paper(texts: Sequence[str]) -> list[list[Span]]:
            return label_as_paper([*texts, *stream], shipped_lexicon())[: len(texts)]

        _show("Words, the paper's method", word_scores(args.data, paper))
    if args.left_out:
        from training.labels import learn

        events = sorted({post.event for post, _ in read_places(args.data, "en", "dev")})[::3]
        tagger = Tagger(learn([post for post in training_posts(args.data) if post.event not in events], encoder))
        unseen = partial(tag_all, tagger, encoder)
        _show("Places on events left out of training", place_scores(args.data, "en", unseen, events))


if __name__ == "__main__":
    main()
