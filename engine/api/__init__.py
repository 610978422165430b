"""What a front end may import besides `engine` itself. It is split so that each command loads only what it uses."""
