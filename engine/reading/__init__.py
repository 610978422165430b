"""Turning the files that responders drop into posts."""
