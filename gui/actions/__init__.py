"""The Actions screen, and the dialogs that make and finish an action."""
