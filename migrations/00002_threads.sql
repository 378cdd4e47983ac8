-- +goose Up

CREATE TABLE threads (
    -- Derived from the app, the user and the key, so one user's key cannot reach another's thread.
    id          uuid PRIMARY KEY,
    app_id      text NOT NULL REFERENCES apps,
    org         text NOT NULL,
    sub         text NOT NULL,
    key         text NOT NULL,
    title       text NOT NULL,
    -- For a trial, whose user is imagined and whose deliveries are simulated: who is trying.
    tried_by    text NOT NULL,
    -- A new random value with each write. A write holds only if it names the value that it read.
    stamp       bigint NOT NULL DEFAULT 0,
    -- The run that holds the lease, or 0.
    run         bigint NOT NULL DEFAULT 0,
    lease_until timestamptz NOT NULL,
    stopping    boolean NOT NULL DEFAULT false,
    -- A call has no result yet.
    unsettled   boolean NOT NULL DEFAULT false,
    length      integer NOT NULL DEFAULT 0,
    turn_start  integer NOT NULL DEFAULT 0,
    page_loads  integer NOT NULL DEFAULT 0,
    state       json NOT NULL DEFAULT '{}',
    created_at  timestamptz NOT NULL,
    updated_at  timestamptz NOT NULL
) WITH (fillfactor = 80);

CREATE INDEX threads_of_user ON threads (app_id, org, sub);
CREATE INDEX threads_stopping ON threads (run) WHERE stopping;

CREATE TABLE messages (
    thread_id  uuid NOT NULL REFERENCES threads ON DELETE CASCADE,
    position   integer NOT NULL,
    id         text NOT NULL,
    body       json NOT NULL,
    created_at timestamptz NOT NULL,
    PRIMARY KEY (thread_id, position),
    UNIQUE (thread_id, id)
);

CREATE TABLE calls (
    thread_id uuid NOT NULL REFERENCES threads ON DELETE CASCADE,
    -- The position of the message that proposed the call, and the call's place in it.
    reply     integer NOT NULL,
    ordinal   integer NOT NULL,
    body      json NOT NULL,
    -- JSON, kept apart so that a turn can read only the start of a large one.
    result    text NOT NULL,
    PRIMARY KEY (thread_id, reply, ordinal)
);

CREATE TABLE feedback (
    app_id    text NOT NULL,
    thread_id uuid NOT NULL REFERENCES threads ON DELETE CASCADE,
    position  integer NOT NULL,
    rating    text NOT NULL CHECK (rating IN ('up', 'down')),
    comment   text NOT NULL,
    at        timestamptz NOT NULL,
    PRIMARY KEY (thread_id, position)
);

CREATE TABLE rates (
    app_id text NOT NULL,
    org    text NOT NULL,
    sub    text NOT NULL,
    kind   text NOT NULL,
    since  timestamptz NOT NULL,
    count  integer NOT NULL,
    PRIMARY KEY (app_id, org, sub, kind)
) WITH (fillfactor = 70);

-- Tokens spent in a UTC day. With no sub, a row counts for its org; with neither, for the app.
CREATE TABLE spend (
    app_id text NOT NULL,
    day    timestamptz NOT NULL,
    org    text NOT NULL,
    sub    text NOT NULL,
    shard  integer NOT NULL,
    tokens bigint NOT NULL,
    PRIMARY KEY (app_id, day, org, sub, shard)
) WITH (fillfactor = 70);
