"""Running the encoder on the processor, in int8."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from engine.encoder.graph import build_graph
from engine.encoder.weights import LAYERS, WIDTH, Weights, embed


class CpuRunner:
    """Runs one post at a time on each thread.

    Rounding to int8 is scaled to the whole input, so in a padded batch a post's states would depend on its neighbours.
    Alone they depend on its text only, no work goes on padding, and threads neither wait for each other nor spin.
    """

    device = "cpu"
    batch_tokens = 2048

    def __init__(self, weights: Weights, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of post.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL  # Fused as written.
        options.log_severity_level = 4
        onnxruntime.disable_telemetry_events()
        self._session = onnxruntime.InferenceSession(build_graph(weights), options, ["CPUExecutionProvider"])
        self._weights = weights
        self._pool = ThreadPoolExecutor(threads, "encoder")

    def states(self, posts: Sequence[NDArray[np.int32]]) -> NDArray[np.float32]:
        states = np.zeros((len(posts), max(map(len, posts)), WIDTH * len(LAYERS)), np.float32)

        def fill(row: int, ids: NDArray[np.int32]) -> None:
            embedded = embed(self._weights, ids)
            states[row, : len(ids)] = self._session.run(None, {"embedded": embedded[None]})[0][0]

        list(self._pool.map(fill, range(len(posts)), posts))
        return states
