"""Commands that read files, answer, and leave nothing behind."""

from argparse import Namespace
from typing import Any

from engine.clock import iso, parse_duration, shown, zone_named
from engine.errors import WatchfloorError
from engine.handover.formats import Row
from engine.post import SHOWN_FIELDS, Post
from tui.commands.inputs import analysis_of, posts_in
from tui.output import emit, messages


def _row(post: Post, **more: Any) -> Row:
    return {"id": post.id, "text": post.text, "created_at": iso(post.created_at), "author": post.author, **more}


def posts(arguments: Namespace) -> None:
    rows = (post.shown() for post in posts_in(arguments))
    emit(rows, SHOWN_FIELDS, arguments.format, dict.fromkeys(("created_at", "author", "text")))


def rank(arguments: Namespace) -> None:
    from engine.relevance.seed import Seed

    seed, analysis = Seed.parse(arguments.seed), analysis_of(arguments)
    survey = analysis.survey(seed, arguments.method, arguments.by, arguments.encode)
    rows = (
        _row(post, score=score, copies=n) for post, score, n in analysis.ranked(survey, arguments.by, arguments.top)
    )
    table = {"score": lambda row: f"{row['score']:5.1f}", "copies": None, "created_at": None, "text": None}
    emit(rows, ("id", "text", "created_at", "author", "score", "copies"), arguments.format, table)


def drift(arguments: Namespace) -> None:
    from engine.drift.timeline import Timeline
    from engine.relevance.seed import Seed
    from tui.marks import TRENDS

    seed, zone = Seed.parse(arguments.seed), zone_named(arguments.zone or "UTC")
    bucket, analysis = parse_duration(arguments.bucket), analysis_of(arguments)
    hours = {
        iso(hour.start): hour
        for hour in analysis.drift(seed, Timeline(analysis.corpus.times, bucket, zone), arguments.method)
    }
    rows = (
        {
            "hour": start,
            "posts": hour.posts,
            "thin": hour.thin,
            "change": hour.change,
            "neighbours": [{"word": n.word, "similarity": n.similarity, "trend": n.trend} for n in hour.neighbours],
        }
        for start, hour in hours.items()
    )
    table = {
        "hour": lambda row: shown(hours[row["hour"]].start, zone),
        "posts": lambda row: f"{row['posts']:5}{' thin' if row['thin'] and row['posts'] else ''}",
        "neighbours": lambda row: " ".join(TRENDS[n["trend"]].strip() + n["word"] for n in row["neighbours"]),
    }
    emit(rows, ("hour", "posts", "thin", "change", "neighbours"), arguments.format, table)


def label(arguments: Namespace) -> None:
    from engine.labels.lexicon import Lexicon, shipped_lexicon
    from engine.labels.spans import Span

    if arguments.radius is not None and arguments.method != "paper":
        raise WatchfloorError("--radius goes with --method paper. For auto, set each label's radius in the lexicon.")
    lexicon = Lexicon.read(arguments.lexicon) if arguments.lexicon else shipped_lexicon()
    analysis = analysis_of(arguments)
    if arguments.method == "paper":
        from engine.labels.paper import PAPER_RADIUS, label_as_paper

        texts, radius = [post.text for post in analysis.posts], arguments.radius
        found = label_as_paper(
            texts, lexicon, PAPER_RADIUS if radius is None else radius, arguments.models, messages.progress
        )
    else:
        found = list(analysis.labels(lexicon))

    def coloured(row: Row) -> object:
        from tui.palette import Palette

        return Palette.of_terminal().labelled(row["text"], [Span(**span) for span in row["spans"]], named=True)

    rows = (
        {"id": post.id, "text": post.text, "spans": [span._asdict() for span in spans]}
        for post, spans in zip(analysis.posts, found, strict=True)
    )
    emit(rows, ("id", "text", "spans"), arguments.format, {"text": coloured})


def topics(arguments: Namespace) -> None:
    from engine.drift.topics import find_topics

    analysis = analysis_of(arguments)
    found = find_topics(analysis.corpus, analysis.word_vectors, arguments.threshold)
    if found.note:
        messages.say(found.note)
    if arguments.graphml:
        with arguments.graphml.open("wb") as file:
            found.write_graphml(file)
    rows = ({"topic": number, "words": words} for number, words in enumerate(found.communities, 1))
    emit(rows, ("topic", "words"), arguments.format, {"topic": None, "words": lambda row: " ".join(row["words"][:20])})


def fetch(arguments: Namespace) -> None:
    from engine.encoder.encoder import Encoder
    from engine.encoder.models import ENCODER, PAPER_BERT, fetch_model

    for name in (ENCODER, PAPER_BERT) if arguments.paper else (ENCODER,):
        messages.say(f"{name} is in {fetch_model(name, arguments.models, messages.progress)}")
    Encoder.load(arguments.models, fetch=False).vectors(["Does it run on this machine?"])
