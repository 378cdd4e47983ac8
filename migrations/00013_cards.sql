-- Cards move out of their calls' documents into rows of their own, and a turn's flags become its origin.

-- +goose Up

CREATE TABLE cards (
    thread_id  uuid NOT NULL,
    reply      integer NOT NULL,
    ordinal    integer NOT NULL,
    id         text NOT NULL,
    kind       text NOT NULL,
    -- The user who is asked. The card's kind says who else may answer it in a shared thread.
    app_id     text NOT NULL,
    org        text NOT NULL,
    sub        text NOT NULL,
    -- True if a routine left the card while the user was away.
    routine    boolean NOT NULL,
    open       boolean NOT NULL,
    expires_at timestamptz NOT NULL,
    face       json NOT NULL,
    -- What the user must still hold to be shown the face in their inbox, since it may quote a preview or a result.
    permissions text[] NOT NULL DEFAULT '{}',
    PRIMARY KEY (thread_id, reply, ordinal),
    FOREIGN KEY (thread_id, reply, ordinal) REFERENCES calls ON DELETE CASCADE
);

-- Postgres's json functions refuse a document that holds \u0000, as arguments and previews may.
-- These two turn every \u escape into plain text and back, so that the functions pass over it.
CREATE FUNCTION hide_escapes(document json) RETURNS json LANGUAGE sql IMMUTABLE STRICT
AS $$ SELECT replace(replace(document::text, '\\', '\u005c'), '\u', '\\u')::json $$;

CREATE FUNCTION restore_escapes(document json) RETURNS json LANGUAGE sql IMMUTABLE STRICT
AS $$ SELECT replace(replace(document::text, '\\u', '\u'), '\u005c', '\\')::json $$;

-- This writes compact JSON, as Sayso does.
CREATE FUNCTION without_keys(document json, unwanted text[]) RETURNS json LANGUAGE sql IMMUTABLE STRICT
AS $$ SELECT ('{' || coalesce(string_agg(to_json(key)::text || ':' || value::text, ','), '') || '}')::json
      FROM json_each(document) WHERE key <> ALL (unwanted) $$;

INSERT INTO cards (thread_id, reply, ordinal, id, kind, app_id, org, sub, routine, open, expires_at, face)
SELECT calls.thread_id, calls.reply, calls.ordinal, card.body ->> 'id',
       CASE WHEN card.body ->> 'action' = 'sayso_ask_user' THEN 'question' ELSE 'confirmation' END,
       threads.app_id, threads.org, restore_escapes(stored.body -> 'speaker') #>> '{}',
       strpos(threads.state::text, '"routine":{"id":') > 0, stored.body ->> 'status' = 'waiting',
       (card.body ->> 'expiresAt')::timestamptz, restore_escapes(without_keys(card.body, '{id,expiresAt}'))
FROM calls JOIN threads ON threads.id = calls.thread_id,
     LATERAL (SELECT hide_escapes(calls.body) AS body OFFSET 0) AS stored,
     LATERAL (SELECT stored.body -> 'card' AS body OFFSET 0) AS card
WHERE strpos(calls.body::text, '"card":') > 0 AND card.body IS NOT NULL;

UPDATE calls SET body = restore_escapes(without_keys(hide_escapes(calls.body), '{card}'))
FROM cards WHERE (cards.thread_id, cards.reply, cards.ordinal) = (calls.thread_id, calls.reply, calls.ordinal);

DROP FUNCTION hide_escapes, restore_escapes, without_keys;

CREATE INDEX cards_of_user ON cards (app_id, org, sub) WHERE open;
CREATE INDEX cards_by_expiry ON cards (expires_at) WHERE open;

-- Only a turn that is still open is read again. Inside a JSON string these quotes would be escaped, so no text can match.
UPDATE threads
SET state = replace(replace(state::text, '"direct":true', '"origin":"direct"'), '"routine":{"id":', '"origin":"routine","routine":{"id":')::json
WHERE unsettled OR run <> 0;
