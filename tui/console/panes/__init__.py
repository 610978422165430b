"""What is always on screen: the three panes and the bars around them."""
