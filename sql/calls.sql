-- name: CallSave :exec
INSERT INTO calls (thread_id, reply, ordinal, body, result, delivering) VALUES (@thread_id, @reply, @ordinal, @body, @result, @delivering)
ON CONFLICT (thread_id, reply, ordinal) DO UPDATE SET body = excluded.body, result = excluded.result, delivering = excluded.delivering;

-- name: CallListRecent :many
-- The calls of the messages that MessageListRecent gives, with the start of each result.
SELECT calls.reply, calls.ordinal, calls.body,
       substr(calls.result, 1, @result_length::integer)::text AS result,
       octet_length(calls.result)::integer AS result_size
FROM calls
WHERE calls.thread_id = @thread_id
  AND calls.reply >= (SELECT least(turn_start, length - @most::integer) FROM threads WHERE threads.id = @thread_id)
ORDER BY calls.reply, calls.ordinal;
