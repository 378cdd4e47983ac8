-- name: RegistryInsert :exec
INSERT INTO registries (app_id, version, manifest, digest, published_by, published_at)
VALUES (@app_id, @version, @manifest, @digest, @published_by, @published_at);

-- name: RegistryManifest :one
SELECT manifest FROM registries WHERE app_id = @app_id AND version = @version;

-- name: RegistryList :many
SELECT version, digest, published_by, published_at FROM registries
WHERE app_id = @app_id AND version BETWEEN 1 AND @newest::integer
ORDER BY version DESC LIMIT @most;

-- name: RegistryFirstPublisher :one
SELECT published_by FROM registries WHERE app_id = @app_id AND version = 0;
