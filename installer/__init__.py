"""Turning the app into a folder of programs, and that folder into a Windows setup file."""
