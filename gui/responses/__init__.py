"""The Responses screen: every interview, and what the officer does about one."""
