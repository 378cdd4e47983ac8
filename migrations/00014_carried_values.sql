-- +goose Up

-- The sensitive values that a memory, a routine, a grant or an open card holds. The carrier is its id.
CREATE TABLE carried_values (
    app_id text NOT NULL,
    org    text NOT NULL,
    sub    text NOT NULL,
    carrier text NOT NULL,
    value  bytea NOT NULL
);

CREATE UNIQUE INDEX carried_values_of_user ON carried_values (app_id, org, sub, carrier, sha256(value));

CREATE VIEW carriers AS
SELECT app_id, org, sub, id, text, true AS is_memory FROM memories
UNION ALL SELECT app_id, org, sub, id, terms::text, false FROM routines
UNION ALL SELECT app_id, org, sub, id, terms::text, false FROM grants
UNION ALL SELECT app_id, org, sub, id, face::text, false FROM cards WHERE open;

-- +goose StatementBegin
CREATE FUNCTION forget_carried_values() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    DELETE FROM carried_values WHERE app_id = OLD.app_id AND org = OLD.org AND sub = OLD.sub AND carrier = OLD.id;
    RETURN NULL;
END $$;
-- +goose StatementEnd

CREATE TRIGGER forget_carried_values AFTER DELETE ON memories FOR EACH ROW EXECUTE FUNCTION forget_carried_values();
CREATE TRIGGER forget_carried_values AFTER DELETE ON routines FOR EACH ROW EXECUTE FUNCTION forget_carried_values();
CREATE TRIGGER forget_carried_values AFTER DELETE ON grants FOR EACH ROW EXECUTE FUNCTION forget_carried_values();
CREATE TRIGGER forget_carried_values AFTER DELETE ON cards FOR EACH ROW WHEN (OLD.open) EXECUTE FUNCTION forget_carried_values();
CREATE TRIGGER forget_carried_values_on_close AFTER UPDATE ON cards FOR EACH ROW WHEN (OLD.open AND NOT NEW.open) EXECUTE FUNCTION forget_carried_values();

-- A grant or a routine can be ended by its user or by someone who runs the app, and the two may have the same name.
ALTER TABLE audit ADD COLUMN by_operator boolean NOT NULL DEFAULT false;

-- An earlier ending was an operator's if someone else had given the grant. The id is taken from the text, because
-- Postgres's JSON operators fail on a document that holds a NUL.
WITH events AS MATERIALIZED (
    SELECT id, app_id, actor, status, substring(detail::text FROM '"grant":"([^"]+)"') AS grant_id FROM audit WHERE type = 'grant'
)
UPDATE audit SET by_operator = true WHERE type = 'grant' AND id IN (
    SELECT ended.id FROM events ended JOIN events given USING (app_id, grant_id)
    WHERE ended.status IN ('revoked', 'routine_deleted') AND given.status IN ('granted', 'routine_made') AND given.actor <> ended.actor);
