-- name: RevisionInsert :exec
INSERT INTO revisions (app_id, number, registry_version, overrides)
VALUES (@app_id, @number, @registry_version, @overrides);

-- name: RevisionGet :one
SELECT revisions.registry_version, revisions.overrides, registries.manifest
FROM revisions
JOIN registries ON registries.app_id = revisions.app_id AND registries.version = revisions.registry_version
WHERE revisions.app_id = @app_id AND revisions.number = @number;
