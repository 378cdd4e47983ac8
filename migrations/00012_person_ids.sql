-- A person is identified by an id that never changes. The name is only what they sign in with and are shown as.
-- The audit keeps names, because it must still say who acted after that person has been removed.

-- +goose Up

ALTER TABLE people ADD COLUMN id uuid NOT NULL DEFAULT gen_random_uuid();

ALTER TABLE members ADD COLUMN person_id uuid;
UPDATE members SET person_id = people.id FROM people WHERE people.name = members.person;
ALTER TABLE members DROP COLUMN person;

ALTER TABLE sign_ins ADD COLUMN person_id uuid;
UPDATE sign_ins SET person_id = people.id FROM people WHERE people.name = sign_ins.person;
ALTER TABLE sign_ins DROP COLUMN person;

-- The person whom a recovery link or the demo's link signs in. NULL for any other link.
ALTER TABLE links ADD COLUMN person_id uuid;
UPDATE links SET person_id = people.id FROM people WHERE people.name = links.person;
ALTER TABLE links DROP COLUMN person;

-- The person who made an invitation. NULL if the admin key did. From here on, made_by is only shown.
ALTER TABLE links ADD COLUMN inviter_id uuid;
UPDATE links SET inviter_id = people.id FROM people WHERE people.name = links.made_by;

ALTER TABLE people DROP CONSTRAINT people_pkey, ADD PRIMARY KEY (id), ADD UNIQUE (name);

ALTER TABLE members
    ALTER COLUMN person_id SET NOT NULL,
    ADD PRIMARY KEY (app_id, person_id),
    ADD FOREIGN KEY (person_id) REFERENCES people;

CREATE INDEX members_of_person ON members (person_id);

ALTER TABLE sign_ins
    ALTER COLUMN person_id SET NOT NULL,
    ADD FOREIGN KEY (person_id) REFERENCES people ON DELETE CASCADE;

CREATE INDEX sign_ins_of_person ON sign_ins (person_id);

ALTER TABLE links
    ADD FOREIGN KEY (person_id) REFERENCES people ON DELETE CASCADE,
    ADD FOREIGN KEY (inviter_id) REFERENCES people ON DELETE CASCADE;
