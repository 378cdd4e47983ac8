-- name: RevisionInsert :exec
INSERT INTO revisions (app_id, number, registry_version, overrides)
VALUES (@app_id, @number, @registry_version, @overrides);

-- name: RevisionGet :one
SELECT registry_version, overrides FROM revisions WHERE app_id = @app_id AND number = @number;
