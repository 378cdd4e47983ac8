-- name: InstallKeyCheck :one
-- Stores the check on the first start, and returns the stored one ever after.
INSERT INTO install (key_check) VALUES (@key_check)
ON CONFLICT (only_row) DO UPDATE SET key_check = install.key_check
RETURNING key_check;
