-- Only the office's file has rows here. A restore keeps them.
CREATE TABLE laptops (
    name       TEXT PRIMARY KEY COLLATE NOCASE,
    passphrase TEXT NOT NULL,
    key        TEXT NOT NULL -- the raw key and the salt, in hex
) STRICT;
