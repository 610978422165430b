"""Rebuilding the small heads that ship with the engine, from a folder of labelled posts."""
