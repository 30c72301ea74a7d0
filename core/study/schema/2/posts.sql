-- Where the roster had each respondent of a drawn round when their interview came in, so that a
-- later promotion or transfer leaves that round's strata and weights as they were.
CREATE TABLE posts (
    round       TEXT NOT NULL COLLATE NOCASE,
    person      TEXT NOT NULL,
    designation TEXT NOT NULL,
    mine        TEXT NOT NULL,
    shift       TEXT NOT NULL,
    section     TEXT NOT NULL,
    trade       TEXT NOT NULL,
    PRIMARY KEY (round, person)
) STRICT, WITHOUT ROWID;

INSERT OR IGNORE INTO posts
SELECT round, person, designation, roster.mine, shift, section, trade
FROM revisions JOIN roster USING (person) WHERE round IN (SELECT round FROM draws);
