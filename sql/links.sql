-- name: LinkInsert :exec
WITH swept AS (DELETE FROM links WHERE links.expires_at <= @now)
INSERT INTO links (id, hash, purpose, person, app_id, role, reads_conversations, made_by, expires_at)
VALUES (@id, @hash, @purpose, @person, @app_id, @role, @reads_conversations, @made_by, @expires_at);

-- name: LinkGet :one
SELECT * FROM links WHERE hash = @hash AND expires_at > @now;

-- name: LinkListOfApp :many
SELECT * FROM links WHERE app_id = @app_id AND expires_at > @now ORDER BY expires_at, id;

-- name: LinkDelete :one
DELETE FROM links WHERE id = @id AND app_id = @app_id RETURNING *;

-- name: LinkDeleteOfPurpose :exec
DELETE FROM links WHERE purpose = @purpose AND person = @person;

-- name: LinkDeleteOfMember :exec
DELETE FROM links WHERE app_id = @app_id AND made_by = @person;

-- name: LinkDeleteOfPerson :exec
DELETE FROM links WHERE person = @person OR made_by = @person;
