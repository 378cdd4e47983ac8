-- name: MessageInsert :exec
INSERT INTO messages (thread_id, position, id, body, created_at)
VALUES (@thread_id, @position, @id, @body, @created_at);

-- name: MessageListRecent :many
-- The last messages of a thread, and at least the whole of its current turn. First and before bound a page, and
-- nothing before floor is read, even of the current turn.
SELECT messages.position, messages.id, messages.body, messages.created_at FROM messages
WHERE messages.thread_id = @thread_id
  AND messages.position >= (SELECT least(turn_start, greatest(length - sqlc.arg(most)::integer, sqlc.arg(first)::integer)) FROM threads WHERE threads.id = @thread_id)
  AND messages.position >= @floor AND messages.position < @before
ORDER BY messages.position;

-- name: MessagePageStart :one
-- The position from which the messages before a given one, with their calls and cards, fit a page. At least one always does.
SELECT coalesce((
    SELECT sized.position + 1 FROM (
        SELECT messages.position, row_number() OVER newer AS place,
               sum(sqlc.arg(row_bytes)::integer + octet_length(messages.body::text) + (
                   SELECT coalesce(sum(octet_length(calls.body::text) + octet_length(calls.result) + coalesce(octet_length(cards.face::text), 0)), 0)
                   FROM calls LEFT JOIN cards ON (cards.thread_id, cards.reply, cards.ordinal) = (calls.thread_id, calls.reply, calls.ordinal)
                   WHERE calls.thread_id = messages.thread_id AND calls.reply = messages.position
               )) OVER newer AS total
        FROM messages WHERE messages.thread_id = @thread_id AND messages.position < @before
        WINDOW newer AS (ORDER BY messages.position DESC ROWS UNBOUNDED PRECEDING)
    ) AS sized
    WHERE sized.total > @page_bytes::integer AND sized.place > 1
    ORDER BY sized.position DESC LIMIT 1
), 0)::integer;

-- name: MessageListMarks :many
-- The messages at these positions. A client names them, so only those as small as the mark of a card or a call are read.
SELECT messages.position, messages.id, messages.body, messages.created_at FROM messages
WHERE messages.thread_id = @thread_id AND messages.position >= @before AND messages.position = ANY(@positions::integer[])
  AND octet_length(messages.body::text) < 1024
ORDER BY messages.position;

-- name: MessageFirstSigned :many
-- The first message that names its writer, other than as nobody. It matches text, since Postgres cannot look inside JSON that holds a NUL.
SELECT body FROM messages
WHERE thread_id = @thread_id AND body::text LIKE '%"from":{%' AND strpos(body::text, @nobody::text) = 0
ORDER BY position LIMIT 1;

-- name: MessageListParts :many
-- Divides a thread wherever its messages, with their calls and cards, pass a multiple of a page's bytes.
SELECT min(placed.position)::integer AS first, sum(placed.bytes)::bigint AS bytes FROM (
    SELECT sized.position, sized.bytes, (sum(sized.bytes) OVER (ORDER BY sized.position))::bigint / sqlc.arg(page_bytes)::integer AS part FROM (
        SELECT messages.position, sqlc.arg(row_bytes)::integer + octet_length(messages.body::text) + (
            SELECT coalesce(sum(octet_length(calls.body::text) + octet_length(calls.result) + coalesce(octet_length(cards.face::text), 0)), 0)
            FROM calls LEFT JOIN cards ON (cards.thread_id, cards.reply, cards.ordinal) = (calls.thread_id, calls.reply, calls.ordinal)
            WHERE calls.thread_id = messages.thread_id AND calls.reply = messages.position
        ) AS bytes
        FROM messages WHERE messages.thread_id = @thread_id OFFSET 0
    ) AS sized
) AS placed
GROUP BY placed.part ORDER BY placed.part;

-- name: MessageListAround :many
-- The last replies before a part that store an offer and an access, and the first reply after it. It matches text, as MessageFirstSigned does.
SELECT messages.position, messages.body FROM messages
WHERE messages.thread_id = @thread_id AND messages.position IN (
    (SELECT max(m.position) FROM messages m WHERE m.thread_id = @thread_id AND m.position < @first AND m.body::text LIKE '%"offered":[%'),
    (SELECT max(m.position) FROM messages m WHERE m.thread_id = @thread_id AND m.position < @first AND m.body::text LIKE '%"access":{%'),
    (SELECT min(m.position) FROM messages m WHERE m.thread_id = @thread_id AND m.position >= @before AND m.body::text LIKE '%"request":{%'))
ORDER BY messages.position;
