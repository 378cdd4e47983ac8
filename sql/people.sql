-- name: PersonInsert :one
-- Returns no row if the name is taken.
INSERT INTO people (name, password_hash, operator, created_at) VALUES (@name, @password_hash, @operator, @created_at)
ON CONFLICT DO NOTHING
RETURNING *;

-- name: PersonGet :one
SELECT * FROM people WHERE id = @id;

-- name: PersonGetByName :one
SELECT * FROM people WHERE name = @name;

-- name: PersonList :many
SELECT * FROM people ORDER BY name;

-- name: PersonSetPassword :exec
UPDATE people SET password_hash = @password_hash WHERE id = @id;

-- name: PersonDelete :exec
-- The person's sign-ins and links are deleted with them.
DELETE FROM people WHERE id = @id;

-- name: PersonOperatorExists :one
-- The demo's operator has no password, and does not count.
SELECT EXISTS (SELECT FROM people WHERE operator AND password_hash <> '');

-- name: PersonLockAll :exec
-- Changes to accounts are rare, so one lock serializes them all. It does not block reads.
LOCK TABLE people IN SHARE ROW EXCLUSIVE MODE;
