-- name: RegistryInsert :exec
INSERT INTO registries (app_id, version, manifest, published_by, published_at)
VALUES (@app_id, @version, @manifest, @published_by, @published_at);

-- name: RegistryFirstPublisher :one
SELECT published_by FROM registries WHERE app_id = @app_id AND version = 0;
