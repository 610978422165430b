"""Entity labels: which words of a post name a danger, a place, a need, and so on."""
