"""The Textual console. `session` holds the state, `panes` and `pages` draw it, and `actions` changes it."""
