-- name: MessageInsert :exec
INSERT INTO messages (thread_id, position, id, body, created_at)
VALUES (@thread_id, @position, @id, @body, @created_at);

-- name: MessageListRecent :many
-- The last messages of a thread, and at least the whole of its current turn.
SELECT messages.position, messages.id, messages.body, messages.created_at FROM messages
WHERE messages.thread_id = @thread_id
  AND messages.position >= (SELECT least(turn_start, length - @most::integer) FROM threads WHERE threads.id = @thread_id)
ORDER BY messages.position;
