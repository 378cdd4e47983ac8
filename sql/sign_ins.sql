-- name: SignInInsert :exec
WITH swept AS (DELETE FROM sign_ins WHERE sign_ins.expires_at <= @now)
INSERT INTO sign_ins (hash, person, expires_at) VALUES (@hash, @person, @expires_at);

-- name: SignInGetPerson :one
SELECT people.* FROM sign_ins JOIN people ON people.name = sign_ins.person WHERE hash = @hash AND expires_at > @now;

-- name: SignInDelete :exec
DELETE FROM sign_ins WHERE hash = @hash;

-- name: SignInDeleteOfPerson :exec
DELETE FROM sign_ins WHERE person = @person;

-- name: SignInDeleteOfOutsider :exec
DELETE FROM sign_ins USING people
WHERE people.name = @person AND sign_ins.person = people.name AND NOT people.operator
    AND NOT EXISTS (SELECT FROM members WHERE members.person = people.name);
