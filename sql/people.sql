-- name: PersonInsert :execrows
INSERT INTO people (name, password_hash, operator, created_at) VALUES (@name, @password_hash, @operator, @created_at)
ON CONFLICT DO NOTHING;

-- name: PersonGet :one
SELECT * FROM people WHERE name = @name;

-- name: PersonList :many
SELECT * FROM people ORDER BY name;

-- name: PersonSetPassword :exec
UPDATE people SET password_hash = @password_hash WHERE name = @name;

-- name: PersonDelete :exec
DELETE FROM people WHERE name = @name;

-- name: PersonOperatorExists :one
SELECT EXISTS (SELECT FROM people WHERE operator AND password_hash <> '');

-- name: PersonLockAll :exec
-- Changes to accounts are rare, so they take turns. Reading goes on.
LOCK TABLE people IN SHARE ROW EXCLUSIVE MODE;
