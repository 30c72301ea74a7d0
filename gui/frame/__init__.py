"""What stands around the screens: the start screen, the sidebar, and the study as a file."""
