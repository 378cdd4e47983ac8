-- +goose Up

-- Runs only ever append here, so that they never wait for each other on a counter.
CREATE TABLE usage_pending (
    app_id  text NOT NULL,
    at      timestamptz NOT NULL,
    samples json NOT NULL
);

-- What an app did in each hour and each day, in UTC.
CREATE TABLE usage_totals (
    app_id  text NOT NULL,
    span    text NOT NULL,
    start   timestamptz NOT NULL,
    metric  text NOT NULL,
    status  text NOT NULL,
    -- Durations are counted by band, which makes a histogram.
    band    integer NOT NULL,
    samples bigint NOT NULL,
    amount  bigint NOT NULL,
    PRIMARY KEY (app_id, span, start, metric, status, band)
) WITH (fillfactor = 90);

-- How each action's calls ended in each hour, day and week. Weeks keep a long range to a few rows an action.
CREATE TABLE usage_actions (
    app_id    text NOT NULL,
    span      text NOT NULL,
    start     timestamptz NOT NULL,
    action    text NOT NULL,
    calls     integer NOT NULL,
    failures  integer NOT NULL,
    cards     integer NOT NULL,
    approvals integer NOT NULL,
    declines  integer NOT NULL,
    PRIMARY KEY (app_id, span, start, action)
) WITH (fillfactor = 90);

-- The samples of one pending row, each with what it adds to the two tables above.
-- +goose StatementBegin
CREATE FUNCTION usage_samples(samples json) RETURNS TABLE (
    metric text, action text, status text, amount bigint, band integer,
    calls integer, failures integer, cards integer, approvals integer, declines integer
) LANGUAGE sql STABLE AS $$
    SELECT s.metric, coalesce(s.action, ''), coalesce(s.status, ''), coalesce(s.amount, 0),
           -- A band is 1.41 times as wide as the one below it. Band 0 holds samples that took no time.
           CASE WHEN s.metric IN ('reply', 'first_text', 'call') AND s.amount > 0
                THEN 1 + floor(2 * ln(s.amount::float8) / ln(2::float8))::integer ELSE 0 END,
           (s.metric = 'call' AND s.status NOT IN ('waiting', 'running'))::integer,
           (s.metric = 'call' AND s.status IN ('failed', 'unknown'))::integer,
           (s.metric = 'card')::integer,
           (s.metric = 'card' AND s.status = 'approved')::integer,
           (s.metric = 'card' AND s.status = 'declined')::integer
    FROM json_to_recordset(samples) AS s (metric text, action text, status text, amount bigint)
$$;
-- +goose StatementEnd
