"""Small trials of the parts that can go missing when the app is frozen or installed.

A probe is given an empty folder, and returns what it found or raises. Libraries load only inside
a probe, so that a broken one fails no other.
"""

PROBES = {
    "study": "storage:encrypted_study",
    "keyring": "storage:passphrase_store",
    "algebra": "learning:linear_algebra",
    "kernel": "learning:forest_kernel",
    "comparison": "learning:compared_algorithms",
    "word2vec": "learning:word_vectors",
    "starter": "learning:starter_model",
    "formats": "documents:table_formats",
    "pdf": "documents:hindi_pdf",
    "window": "window:every_screen",
}
"""Each part's module and function, by name so that no other command waits for their imports."""
