-- +goose Up

-- What an app's webhook is told. Triggers write a row in the transaction of its cause, so none is lost on the way to its job.
CREATE TABLE events (
    id        uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    app_id    text NOT NULL,
    type      text NOT NULL,
    -- An event is raised once for each value of this and of its org and sub.
    occasion  text NOT NULL,
    org       text NOT NULL DEFAULT '',
    sub       text NOT NULL DEFAULT '',
    data      json NOT NULL,
    at        timestamptz NOT NULL,
    queued_at timestamptz NOT NULL DEFAULT 'epoch',
    status    text NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'delivered', 'failed', 'unsent')),
    attempts  integer NOT NULL DEFAULT 0,
    failure   text NOT NULL DEFAULT '',
    UNIQUE (app_id, org, sub, type, occasion)
);

CREATE INDEX events_by_time ON events (app_id, at);
CREATE INDEX events_pending ON events (queued_at) WHERE status = 'pending';

-- +goose StatementBegin
CREATE FUNCTION raise_audit_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF NEW.type = 'override' THEN
        INSERT INTO events (app_id, type, occasion, data, at)
        VALUES (NEW.app_id, 'override.changed', NEW.id, json_build_object('action', NEW.action, 'by', NEW.actor, 'auditEvent', NEW.id), NEW.at);
    ELSE
        INSERT INTO events (app_id, type, occasion, org, sub, data, at)
        VALUES (NEW.app_id, 'call.unknown', NEW.call_id, NEW.org, NEW.actor,
                json_build_object('action', NEW.action, 'call', NEW.call_id, 'auditEvent', NEW.id), NEW.at)
        ON CONFLICT DO NOTHING;
    END IF;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER raise_event AFTER INSERT ON audit FOR EACH ROW
WHEN (NEW.status = 'unknown' AND NEW.type = 'call' OR NEW.type = 'override') EXECUTE FUNCTION raise_audit_event();

-- The failure's text stays out, since a backend or a provider may have quoted a conversation in it.
-- +goose StatementBegin
CREATE FUNCTION raise_signal_event() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    INSERT INTO events (app_id, type, occasion, data, at)
    VALUES (NEW.app_id, CASE NEW.name WHEN 'model' THEN 'model.failing' ELSE 'backend.failing' END,
            to_char(NEW.at AT TIME ZONE 'UTC', 'YYYY-MM-DD HH24'), '{}', NEW.at)
    ON CONFLICT DO NOTHING;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER raise_event AFTER INSERT OR UPDATE ON signals FOR EACH ROW
WHEN (NOT NEW.passed AND NEW.name IN ('model', 'call')) EXECUTE FUNCTION raise_signal_event();
