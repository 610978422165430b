"""Time the encoder beside sentence-transformers with its defaults: same model, same posts, one run.

python -m benchmarks.encoding POSTS_FILE [--posts 2000] [--runs 3]

Needs the sentence-transformers package, which the product does not use.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import numpy as np

from engine.encoder.encoder import Encoder, blank_noise
from engine.encoder.models import ENCODER
from engine.reading.files import read_posts

TARGET = 2


def timed(encode: Callable[[list[str]], object], texts: list[str]) -> tuple[float, float]:
    """Seconds on the clock, and of processor time."""
    clock, processor = time.perf_counter(), time.process_time()
    encode(texts)
    return time.perf_counter() - clock, time.process_time() - processor


def compare(texts: list[str], runs: int, peer_model: str) -> float:
    """Print both speeds and how closely the vectors agree, and return how many times as fast the encoder is."""
    from sentence_transformers import SentenceTransformer

    encoder, peer = Encoder.load(), SentenceTransformer(peer_model)
    # Both are given the same cleaned text here, so that only rounding separates them. It also warms both up.
    sample = [blank_noise(text) for text in texts[:200]]
    cosines = (encoder.vectors(sample) * peer.encode(sample, normalize_embeddings=True)).sum(axis=1)

    pairs = [(timed(encoder.vectors, texts), timed(peer.encode, texts)) for _ in range(runs)]
    names = (f"watchfloor ({encoder.device})", f"sentence-transformers ({peer.device})")
    for name, (clock, processor) in zip(names, np.median(pairs, axis=0), strict=True):
        print(f"{name:32} {len(texts) / clock:7.0f} posts/s {1000 * processor / len(texts):6.2f} ms of processor each")
    print(f"cosine to float32 on {len(sample)} posts: mean {cosines.mean():.4f}, least {cosines.min():.4f}")
    return median(theirs[0] / ours[0] for ours, theirs in pairs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="posts, in any format that watchfloor reads")
    parser.add_argument("--posts", type=int, default=2000, help="how many distinct texts to encode")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--peer-model", default=ENCODER, help="a folder for sentence-transformers to load instead")
    args = parser.parse_args()
    texts = list(dict.fromkeys(post.text for post in read_posts([args.file])))[: args.posts]
    ratio = compare(texts, args.runs, args.peer_model)
    print(f"{len(texts):,} distinct texts: {ratio:.1f}x (target {TARGET}x)")
    return 0 if ratio >= TARGET else 1


if __name__ == "__main__":
    sys.exit(main())
