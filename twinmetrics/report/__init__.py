"""What `evaluate` finds, and how it reads in a terminal and on a page."""
