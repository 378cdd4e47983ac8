package postgres

import (
	"net/url"
	"strings"
)

// connectionURL spells out whatever pgx would otherwise take from the PG*
// variables that a user has set for some other Postgres.
func connectionURL(user *url.Userinfo, host, port, database string) string {
	query := url.Values{
		"host":                 {host},
		"port":                 {port},
		"sslmode":              {"disable"},
		"sslcertmode":          {"disable"},
		"sslnegotiation":       {"postgres"},
		"sslrootcert":          {""},
		"channel_binding":      {"disable"},
		"require_auth":         {"none,scram-sha-256"},
		"target_session_attrs": {"any"},
		"options":              {""},
		"timezone":             {"UTC"},
	}
	// In a Postgres URL a plus is not a space.
	encoded := strings.ReplaceAll(query.Encode(), "+", "%20")
	return (&url.URL{Scheme: "postgres", User: user, Path: "/" + database, RawQuery: encoded}).String()
}
