-- Shared threads can be listed by who spoke in them, and questions stop counting as cards.

-- +goose Up

CREATE TABLE thread_speakers (
    thread_id  uuid NOT NULL REFERENCES threads ON DELETE CASCADE,
    app_id     text NOT NULL,
    org        text NOT NULL,
    sub        text NOT NULL,
    -- When the thread began, which is the order in which conversations are listed.
    created_at timestamptz NOT NULL,
    PRIMARY KEY (thread_id, sub)
);

CREATE INDEX thread_speakers_by_sub ON thread_speakers (sub, app_id, created_at, thread_id);

-- The sender is read from the text, because Postgres's JSON operators fail on a message that holds a NUL.
INSERT INTO thread_speakers (thread_id, app_id, org, sub, created_at)
SELECT DISTINCT threads.id, threads.app_id, threads.org, sender.sub, threads.created_at
FROM threads JOIN messages ON messages.thread_id = threads.id,
     LATERAL (SELECT substring(messages.body::text FROM '"from":\{"sub":("(?:[^"\\]|\\.)*")')::json #>> '{}' AS sub
              WHERE strpos(messages.body::text, '"role":"model"') = 0 OFFSET 0) AS sender
WHERE threads.sub = '' AND sender.sub <> '(erased)';

-- The totals do not say which unanswered cards were questions, so those stay among the cards.
UPDATE usage_totals SET metric = 'question' WHERE metric = 'card' AND status = 'answered';
UPDATE usage_actions SET cards = 0, declines = 0 WHERE action = 'sayso_ask_user';
