"""An operator's work: ordering and filtering stories, and deciding each once."""
