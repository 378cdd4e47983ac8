-- name: FeedbackSave :execrows
INSERT INTO feedback (app_id, thread_id, position, rating, comment, at)
SELECT @app_id, messages.thread_id, messages.position, @rating, @comment, @at
FROM messages WHERE messages.thread_id = @thread_id AND messages.id = @message_id
ON CONFLICT (thread_id, position) DO UPDATE SET rating = excluded.rating, comment = excluded.comment, at = excluded.at;

-- name: FeedbackDelete :exec
DELETE FROM feedback USING messages
WHERE messages.thread_id = @thread_id AND messages.id = @message_id
  AND feedback.thread_id = messages.thread_id AND feedback.position = messages.position;

-- name: FeedbackListOfThread :many
SELECT position, rating, comment, at FROM feedback WHERE thread_id = @thread_id;

-- name: FeedbackListByMessage :many
SELECT messages.id, feedback.rating, feedback.comment, feedback.at
FROM feedback JOIN messages USING (thread_id, position) WHERE feedback.thread_id = @thread_id;
