"""The engine itself, for `serve`. Call `prepare_process` before importing this."""

from engine.service.engine import Engine  # noqa: F401
