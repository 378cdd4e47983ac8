-- name: FeedbackSave :execrows
INSERT INTO feedback (app_id, thread_id, position, sub, rating, comment, at)
SELECT @app_id, messages.thread_id, messages.position, @sub, @rating, @comment, @at
FROM messages WHERE messages.thread_id = @thread_id AND messages.id = @message_id
ON CONFLICT (thread_id, position, sub) DO UPDATE SET rating = excluded.rating, comment = excluded.comment, at = excluded.at;

-- name: FeedbackDelete :exec
DELETE FROM feedback USING messages
WHERE messages.thread_id = @thread_id AND messages.id = @message_id
  AND feedback.thread_id = messages.thread_id AND feedback.position = messages.position AND feedback.sub = @sub;

-- name: FeedbackListOfThread :many
SELECT position, sub, rating, comment, at FROM feedback WHERE thread_id = @thread_id ORDER BY at DESC, sub;

-- name: FeedbackListByMessage :many
SELECT messages.id, feedback.rating, feedback.comment, feedback.at
FROM feedback JOIN messages USING (thread_id, position) WHERE feedback.thread_id = @thread_id AND feedback.sub = @sub;
