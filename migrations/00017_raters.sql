-- Each member of a shared thread has a rating of their own for a reply.

-- +goose Up

-- Earlier feedback in a shared thread has no known author, so its sub stays empty.
ALTER TABLE feedback ADD COLUMN sub text NOT NULL DEFAULT '';

UPDATE feedback SET sub = threads.sub FROM threads WHERE threads.id = feedback.thread_id;

ALTER TABLE feedback DROP CONSTRAINT feedback_pkey, ADD PRIMARY KEY (thread_id, position, sub);
