-- name: MemberPut :exec
INSERT INTO members (app_id, person, role, reads_conversations) VALUES (@app_id, @person, @role, @reads_conversations)
ON CONFLICT (app_id, person) DO UPDATE SET role = excluded.role, reads_conversations = excluded.reads_conversations;

-- name: MemberGet :one
SELECT * FROM members WHERE app_id = @app_id AND person = @person;

-- name: MemberListOfApp :many
SELECT * FROM members WHERE app_id = @app_id ORDER BY person;

-- name: MemberListOfPerson :many
SELECT * FROM members WHERE person = @person ORDER BY app_id;

-- name: MemberListVisibleApps :many
SELECT apps.id, (apps.paused IS NOT NULL)::boolean AS paused,
    coalesce(members.role, '')::text AS role, coalesce(members.reads_conversations, false)::boolean AS reads_conversations
FROM apps LEFT JOIN members ON members.app_id = apps.id AND members.person = @person
WHERE @operator::boolean OR members.person IS NOT NULL
ORDER BY apps.id;

-- name: MemberDelete :exec
DELETE FROM members WHERE app_id = @app_id AND person = @person;
