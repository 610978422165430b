"""What kind of information a post gives, and how urgent it is."""
