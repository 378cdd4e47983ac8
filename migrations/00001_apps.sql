-- Text from users, models and backends is stored inside json, never jsonb or bare text:
-- only json can hold a NUL character, and it keeps numbers and key order as written.

-- +goose Up

-- One row, sealed with the secret key, by which a node learns that its key is the right one.
CREATE TABLE install (
    only_row  boolean PRIMARY KEY DEFAULT true CHECK (only_row),
    key_check bytea NOT NULL
);

CREATE TABLE apps (
    id         text PRIMARY KEY,
    -- Rises with every change to the row, so a node can tell that its copy is old.
    version    bigint NOT NULL DEFAULT 1,
    revision   integer NOT NULL DEFAULT 0,
    settings   json NOT NULL,
    secrets    bytea NOT NULL,
    -- Set while the assistant is paused.
    paused     json,
    created_at timestamptz NOT NULL
);

CREATE TABLE registries (
    app_id       text NOT NULL REFERENCES apps,
    version      integer NOT NULL,
    manifest     json NOT NULL,
    published_by text NOT NULL,
    published_at timestamptz NOT NULL,
    -- What the version changed, so that listing versions reads no manifest.
    digest       json NOT NULL DEFAULT '{}',
    PRIMARY KEY (app_id, version)
);

CREATE TABLE revisions (
    app_id           text NOT NULL,
    number           integer NOT NULL,
    registry_version integer NOT NULL,
    overrides        json NOT NULL,
    PRIMARY KEY (app_id, number),
    FOREIGN KEY (app_id, registry_version) REFERENCES registries
);

-- The last pass and the last failure of each step in setting an app up.
CREATE TABLE signals (
    app_id  text NOT NULL REFERENCES apps,
    name    text NOT NULL,
    passed  boolean NOT NULL,
    at      timestamptz NOT NULL,
    failure text NOT NULL,
    PRIMARY KEY (app_id, name, passed)
);

CREATE TABLE audit (
    id      bigint GENERATED ALWAYS AS IDENTITY,
    app_id  text NOT NULL,
    at      timestamptz NOT NULL,
    type    text NOT NULL,
    actor   text NOT NULL,
    org     text NOT NULL,
    thread  text NOT NULL,
    conversation uuid NOT NULL,
    call_id text NOT NULL,
    action  text NOT NULL,
    status  text NOT NULL,
    detail  json NOT NULL,
    PRIMARY KEY (app_id, id)
);

CREATE INDEX audit_of_conversation ON audit (conversation, id);

-- Aborts the transaction unless ok holds, so that a pipeline of statements needs no reply in between.
-- +goose StatementBegin
CREATE FUNCTION require(ok boolean, condition text) RETURNS boolean LANGUAGE plpgsql AS $$
BEGIN
    IF ok IS NOT TRUE THEN
        RAISE EXCEPTION '%', condition USING ERRCODE = 'SY001';
    END IF;
    RETURN true;
END $$;
-- +goose StatementEnd

-- Returns an app's version and holds it until the transaction ends: shared by runs, exclusive for
-- a change. The lock is advisory because those queue fairly; with row locks, a steady stream of
-- runs could keep a change that disables an action waiting for ever.
-- +goose StatementBegin
CREATE FUNCTION hold_app(app text, exclusive boolean) RETURNS bigint LANGUAGE plpgsql AS $$
BEGIN
    IF exclusive THEN
        PERFORM pg_advisory_xact_lock(hashtextextended(app, 0));
    ELSE
        PERFORM pg_advisory_xact_lock_shared(hashtextextended(app, 0));
    END IF;
    RETURN coalesce((SELECT version FROM apps WHERE id = app), 0);
END $$;
-- +goose StatementEnd
