-- Cookies and links are stored as SHA-256 hashes, so a copy of the database signs nobody in.

-- +goose Up

CREATE TABLE people (
    name          text PRIMARY KEY,
    -- Empty for the demo's account, which only a link opens.
    password_hash text NOT NULL,
    operator      boolean NOT NULL,
    created_at    timestamptz NOT NULL
);

CREATE TABLE members (
    app_id              text NOT NULL REFERENCES apps,
    person              text NOT NULL REFERENCES people,
    role                text NOT NULL CHECK (role IN ('viewer', 'product', 'developer')),
    reads_conversations boolean NOT NULL,
    PRIMARY KEY (app_id, person)
);

CREATE INDEX members_of_person ON members (person);

CREATE TABLE sign_ins (
    hash       bytea PRIMARY KEY,
    person     text NOT NULL REFERENCES people ON DELETE CASCADE,
    expires_at timestamptz NOT NULL
);

CREATE INDEX sign_ins_of_person ON sign_ins (person);

CREATE TABLE links (
    id                  uuid PRIMARY KEY,
    hash                bytea NOT NULL UNIQUE,
    purpose             text NOT NULL,
    -- Whom a recovery or a demo link signs in.
    person              text NOT NULL,
    -- What an invitation gives.
    app_id              text NOT NULL,
    role                text NOT NULL,
    reads_conversations boolean NOT NULL,
    made_by             text NOT NULL,
    expires_at          timestamptz NOT NULL
);

-- Tries at a password since the last right one. Names are hashed, since people type passwords into that field.
CREATE TABLE attempts (
    name_hash  bytea PRIMARY KEY,
    tries      integer NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE INDEX attempts_by_expiry ON attempts (expires_at);
