-- What the office and the interviewers say to each other about an interview. Packs and returns
-- carry a union of these rows, so their order does not matter.
CREATE TABLE messages (
    id        TEXT PRIMARY KEY,
    interview TEXT NOT NULL, -- no foreign key: a pack holds no interviews
    kind      TEXT NOT NULL CHECK (kind IN ('note', 'query', 'sent_back', 'back_check', 'reply')),
    reply_to  TEXT NOT NULL, -- the id of the message that a reply answers
    station   TEXT NOT NULL, -- the computer that is to answer it, or that wrote a note or reply
    person    TEXT NOT NULL, -- whom a back-check visits, by which a withdrawal reaches it
    text      TEXT NOT NULL,
    author    TEXT NOT NULL,
    at        TEXT NOT NULL
) STRICT;
CREATE INDEX messages_by_interview ON messages (interview);
