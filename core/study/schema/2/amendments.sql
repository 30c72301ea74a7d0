-- Corrections of whose an interview is, and of its consent. They hold no answers, so unlike
-- revisions they travel in field packs. For each field, the highest turn holds.
CREATE TABLE amendments (
    interview TEXT NOT NULL, -- no foreign key: it must outlive the interview, and may precede it
    field     TEXT NOT NULL CHECK (field IN ('person', 'consent')),
    turn      INTEGER NOT NULL,
    value     TEXT NOT NULL,
    number    TEXT NOT NULL, -- the person's employee number, while consent lets it be stored
    PRIMARY KEY (interview, field, turn, value)
) STRICT, WITHOUT ROWID;

INSERT INTO amendments
SELECT interview, 'person', row_number() OVER (PARTITION BY interview ORDER BY rowid),
    person, respondent_id
FROM revisions AS later
WHERE parents <> '' AND EXISTS (
    SELECT 1 FROM revisions
    WHERE interview = later.interview AND instr(later.parents, id) AND person <> later.person
);

INSERT INTO amendments
SELECT interview, 'consent', row_number() OVER (PARTITION BY interview ORDER BY rowid), consent, ''
FROM revisions AS later
WHERE parents <> '' AND EXISTS (
    SELECT 1 FROM revisions
    WHERE interview = later.interview AND instr(later.parents, id) AND consent <> later.consent
);

-- The rounds of the interviews in `erased`, which also lists those that are only set aside. With
-- them, every copy knows that a withdrawn number stood on two interviews of one round.
CREATE TABLE erased_rounds (
    interview TEXT NOT NULL,
    round     TEXT NOT NULL, -- empty if the interview did not count
    PRIMARY KEY (interview, round)
) STRICT, WITHOUT ROWID;

-- Format 1 noted no round. A laptop's one erased interview of a worker is most likely of the round
-- under way, and a wrong guess only sets an interview aside.
INSERT INTO erased_rounds
SELECT DISTINCT min(interview), (SELECT value ->> '$' FROM settings WHERE name = 'round')
FROM erased WHERE (SELECT value ->> '$' FROM settings WHERE name = 'role') = 'laptop'
    AND EXISTS (SELECT 1 FROM settings WHERE name = 'round')
GROUP BY person HAVING count(*) = 1;
