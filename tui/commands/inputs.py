"""What the commands that read files share."""

from argparse import Namespace
from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING

from engine.post import Post
from engine.reading.files import read_labelled, read_posts
from engine.reading.job import Rejected
from engine.relevance.settings import Word2VecSettings
from tui.arguments import word2vec_options
from tui.output import messages

if TYPE_CHECKING:
    from engine.analysis import Analysis


def _report(rejected: Rejected) -> None:
    messages.say(f"{rejected.file}{f', line {rejected.line}' if rejected.line else ''}: {rejected.reason}")


def posts_in(arguments: Namespace) -> Iterator[Post]:
    return read_posts(arguments.files, arguments.columns or None, _report, messages.progress)


def labelled_posts_in(arguments: Namespace) -> list[tuple[Post, str]]:
    """Posts with an empty label are left out."""
    read = read_labelled(
        arguments.files, arguments.label_column or "", arguments.columns or None, _report, messages.progress
    )
    return [(post, label) for post, label in read if label.strip()]


def analysis_of(arguments: Namespace, posts: Iterable[Post] | None = None) -> "Analysis":
    from engine.analysis import Analysis

    settings, models = Word2VecSettings(**word2vec_options(arguments)), getattr(arguments, "models", None)
    return Analysis(posts_in(arguments) if posts is None else posts, settings, models, messages.progress, messages.say)
