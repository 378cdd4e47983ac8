-- name: ThreadSpeakerInsert :exec
INSERT INTO thread_speakers (thread_id, app_id, org, sub, created_at)
SELECT threads.id, threads.app_id, threads.org, @sub::text, threads.created_at FROM threads WHERE threads.id = @thread_id
ON CONFLICT DO NOTHING;
