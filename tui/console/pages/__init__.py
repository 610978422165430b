"""Views that open over the panes, and close with Esc."""
