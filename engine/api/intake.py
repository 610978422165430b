"""Getting posts into a drop folder or a workspace, and out again for good. This loads the readers and NumPy."""
# ruff: noqa: F401

from engine.reading.files import read_posts
from engine.replay import check_speed, replay
from engine.service.intake import name_columns
from engine.service.purge import purge
