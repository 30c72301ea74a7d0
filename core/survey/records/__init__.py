"""Finished interviews: revisions, cases, corrections and quality."""
