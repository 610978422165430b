"""The stages from stored posts to a snapshot. The service schedules them, and `Analysis` runs them in turn."""
