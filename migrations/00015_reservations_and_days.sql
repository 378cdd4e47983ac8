-- +goose Up

-- Tokens that a model request under way may use. A row counts only while its thread has this stamp and a live lease,
-- so a node that dies holds nothing for long.
CREATE TABLE reservations (
    thread_id uuid NOT NULL REFERENCES threads ON DELETE CASCADE,
    -- A hash of the app, the org or the user whose budget it is.
    payer     bigint NOT NULL,
    stamp     bigint NOT NULL,
    tokens    bigint NOT NULL,
    PRIMARY KEY (thread_id, payer)
);

CREATE INDEX reservations_of_payer ON reservations (payer);

-- Reserves tokens in one budget, or aborts the transaction if all of that is spent or reserved. With the stamp 0 it
-- only checks what is spent.
-- +goose StatementBegin
CREATE FUNCTION reserve_tokens(of_app text, of_day timestamptz, of_org text, of_sub text, budget bigint,
                               for_thread uuid, for_stamp bigint, wanted bigint) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    payer_key bigint := hashtextextended(ROW('budget', of_app, of_org, of_sub)::text, 0);
    spent bigint;
    reserved bigint;
    -- Requests must take turns, or each of a burst would see the same room. That would slow a whole app or org, so
    -- theirs do so only once the room is less than every connection to Postgres could reserve at once.
    takes_turns boolean := of_sub <> '' AND for_stamp <> 0;
BEGIN
    LOOP
        IF takes_turns THEN
            PERFORM pg_advisory_xact_lock(payer_key);
        END IF;
        SELECT (SELECT coalesce(sum(s.tokens), 0) FROM spend s
                WHERE s.app_id = of_app AND s.day = of_day AND s.org = of_org AND s.sub = of_sub),
               (SELECT coalesce(sum(r.tokens), 0) FROM reservations r
                WHERE r.payer = payer_key AND r.thread_id <> for_thread
                  AND (SELECT t.stamp = r.stamp AND t.lease_until > now() FROM threads t WHERE t.id = r.thread_id))
        INTO spent, reserved;
        PERFORM require(spent < budget, 'over_budget');
        IF for_stamp = 0 THEN
            RETURN;
        END IF;
        EXIT WHEN takes_turns OR budget - spent - reserved > wanted * current_setting('max_connections')::bigint;
        takes_turns := true;
    END LOOP;
    PERFORM require(spent + reserved < budget, 'budget_reserved');
    INSERT INTO reservations VALUES (for_thread, payer_key, for_stamp, wanted)
    ON CONFLICT (thread_id, payer) DO UPDATE SET stamp = excluded.stamp, tokens = excluded.tokens;
END $$;
-- +goose StatementEnd

-- A routine that sets both day fields was approved from a card that showed only the days that match both. It keeps
-- to those, and does not start to run more often. The terms are matched as text, since they may hold a NUL.
ALTER TABLE routines ADD COLUMN both_days boolean NOT NULL DEFAULT false;
UPDATE routines SET both_days = true WHERE terms::text ~ '"schedule": *"\d+ +\S+ +[^*? ]\S* +\S+ +[^*? ]';
