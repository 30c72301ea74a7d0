-- Mines that were added by name, and other spellings of any mine. See core.survey.mines.
CREATE TABLE mines (
    spelling TEXT PRIMARY KEY, -- in lower case
    name     TEXT NOT NULL
) STRICT, WITHOUT ROWID;

ALTER TABLE roster ADD COLUMN father     TEXT NOT NULL DEFAULT ''; -- or husband
ALTER TABLE roster ADD COLUMN trade      TEXT NOT NULL DEFAULT '';
ALTER TABLE roster ADD COLUMN shift      TEXT NOT NULL DEFAULT '';
ALTER TABLE roster ADD COLUMN section    TEXT NOT NULL DEFAULT '';
ALTER TABLE roster ADD COLUMN contractor TEXT NOT NULL DEFAULT '';

-- Format 1 kept an incident's mine in lower case, and showed it in title case.
CREATE TEMP TABLE spelled AS
    SELECT lower(mine) AS lowered, min(mine) AS name
    FROM (SELECT mine FROM roster UNION SELECT mine FROM revisions) GROUP BY 1;
UPDATE incidents
SET mine = coalesce((SELECT name FROM spelled WHERE lowered = mine), title_case(mine))
WHERE mine GLOB '*[^0-9]*';
DROP TABLE spelled;
