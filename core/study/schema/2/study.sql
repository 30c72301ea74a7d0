-- Each opening of the study that changed it. A copy holds all of another's work only if it has
-- each of that one's rows, with a generation at least as high.
CREATE TABLE openings (
    id         TEXT PRIMARY KEY, -- random
    generation INTEGER NOT NULL, -- after its last change
    path       TEXT NOT NULL     -- where the study lay, which leads to the backups left there
) STRICT, WITHOUT ROWID;
