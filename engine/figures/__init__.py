"""Reported counts: where each is for, which one stands, and what it replaced."""
