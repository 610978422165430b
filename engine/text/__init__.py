"""From a post's raw text to safe text, words, stems and story keys."""
