package postgres

import (
	"maps"
	"net/url"
	"strings"
)

// connectionURL spells out whatever pgx would otherwise take from the PG*
// variables that a user has set for some other Postgres.
func connectionURL(user *url.Userinfo, host, port, database string) string {
	query := url.Values{"host": {host}, "port": {port}}
	maps.Copy(query, url.Values{
		"sslmode":              {"disable"},
		"sslnegotiation":       {"postgres"},
		"sslrootcert":          {""},
		"channel_binding":      {"disable"},
		"target_session_attrs": {"any"},
		"options":              {""},
		"timezone":             {"UTC"},
	})
	// Postgres's own clients do not read a plus as a space.
	encoded := strings.ReplaceAll(query.Encode(), "+", "%20")
	return (&url.URL{Scheme: "postgres", User: user, Path: "/" + database, RawQuery: encoded}).String()
}
