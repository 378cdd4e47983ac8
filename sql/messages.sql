-- name: MessageInsert :exec
INSERT INTO messages (thread_id, position, id, body, created_at)
VALUES (@thread_id, @position, @id, @body, @created_at);

-- name: MessageListRecent :many
-- The last messages of a thread, and at least the whole of its current turn.
SELECT messages.position, messages.id, messages.body, messages.created_at FROM messages
WHERE messages.thread_id = @thread_id
  AND messages.position >= (SELECT least(turn_start, length - @most::integer) FROM threads WHERE threads.id = @thread_id)
ORDER BY messages.position;

-- name: MessageFirstSigned :many
-- The first message that names its writer, other than as nobody. It matches text, since Postgres cannot look inside JSON that holds a NUL.
SELECT body FROM messages
WHERE thread_id = @thread_id AND body::text LIKE '%"from":{%' AND strpos(body::text, @nobody::text) = 0
ORDER BY position LIMIT 1;
