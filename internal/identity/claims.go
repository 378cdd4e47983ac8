package identity

import (
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	clockSkew   = 30 * time.Second
	maxLifetime = 25 * time.Hour
	maxIDBytes  = 255
)

// User is whoever a token names.
type User struct {
	// Sub is the user's id in the app, and is required.
	Sub string
	// Org is the user's organisation. The same Sub in another Org is another user.
	Org string
	// Name is what the assistant calls the user.
	Name string
	// Permissions are all that the user may do.
	Permissions []string
	// Context is JSON: facts for the model that the app vouches for.
	Context jsontext.Value
	// ExpiresAt is when the token stops working.
	ExpiresAt time.Time
}

// claims keeps raw the values that issuers write in more than one way.
type claims struct {
	Sub         jsontext.Value `json:"sub"`
	Org         jsontext.Value `json:"org"`
	Name        string         `json:"name"`
	Permissions jsontext.Value `json:"permissions"`
	Context     jsontext.Value `json:"context"`
	Issuer      string         `json:"iss"`
	Audience    jsontext.Value `json:"aud"`
	Expiry      *float64       `json:"exp"`
	NotBefore   float64        `json:"nbf"`
}

type claimRules struct {
	issuer           string
	audiences        []string
	audienceRequired bool
}

func (r claimRules) check(payload []byte, now time.Time) (*User, error) {
	var c claims
	if err := json.Unmarshal(payload, &c); err != nil {
		if errors.Is(err, jsontext.ErrDuplicateName) {
			return nil, refuse(CodeClaims, "The token has a claim twice. Write each once.")
		}
		return nil, refuse(CodeClaims, "The token's claims must be a JSON object in which exp and nbf are numbers, and iss and name are strings.")
	}
	if err := c.checkTimes(now); err != nil {
		return nil, err
	}
	if r.issuer != "" && c.Issuer != r.issuer {
		return nil, refuse(CodeIssuer, "The token's iss must be exactly %q, the app's issuer. Mind a trailing slash.", r.issuer)
	}
	if r.audienceRequired || !absent(c.Audience) {
		audiences, _ := stringList(c.Audience, func(one string) []string { return []string{one} })
		if !slices.ContainsFunc(audiences, func(audience string) bool { return slices.Contains(r.audiences, audience) }) {
			return nil, refuse(CodeAudience, "The token is not meant for this app. Set its aud to %q.", r.audiences[0])
		}
	}
	return c.user()
}

// checkTimes compares in seconds, since a wild exp would overflow a time.Time.
func (c *claims) checkTimes(now time.Time) error {
	seconds, skew := float64(now.UnixMilli())/1000, clockSkew.Seconds()
	switch {
	case c.Expiry == nil:
		return refuse(CodeClaims, "The token has no exp. Set it to the time of expiry, in seconds since 1970.")
	case *c.Expiry+skew <= seconds:
		return refuse(CodeExpired, "The token has expired. Get a new one from the app.")
	case *c.Expiry-skew > seconds+maxLifetime.Seconds():
		return refuse(CodeTooLongLived, "The token's exp is over %.0f hours ahead. Shorten it, and write it in seconds, not milliseconds.", maxLifetime.Hours())
	case c.NotBefore-skew > seconds:
		return refuse(CodeNotYetValid, "The token's nbf is in the future. Check the clock of the server that signs it.")
	}
	return nil
}

func (c *claims) user() (*User, error) {
	user := &User{Name: strings.Map(controlToSpace, c.Name), ExpiresAt: time.Unix(int64(*c.Expiry), 0)}
	var err error
	if user.Sub, err = readID("sub", c.Sub); err != nil {
		return nil, err
	}
	if user.Org, err = readID("org", c.Org); err != nil {
		return nil, err
	}
	if err := user.checkIDs(); err != nil {
		return nil, err
	}
	var ok bool
	if user.Permissions, ok = stringList(c.Permissions, strings.Fields); !ok {
		return nil, refuse(CodeClaims, "The token's permissions must be an array of strings, or one string with spaces between them.")
	}
	if !absent(c.Context) {
		user.Context = c.Context
	}
	return user, nil
}

// checkIDs keeps out what could not be stored, indexed or logged.
func (u *User) checkIDs() error {
	if u.Sub == "" {
		return refuse(CodeClaims, "The token has no sub. Set it to the user's id.")
	}
	for _, id := range []string{u.Sub, u.Org} {
		if len(id) > maxIDBytes || strings.ContainsFunc(id, unicode.IsControl) {
			return refuse(CodeClaims, "The token's sub and org must each be at most %d bytes, with no control characters.", maxIDBytes)
		}
	}
	return nil
}

// readID takes a whole number as its digits, since many apps number their users.
func readID(claim string, value jsontext.Value) (string, error) {
	if value.Kind() == '0' && !strings.ContainsAny(string(value), ".eE") {
		return string(value), nil
	}
	var id string
	if !absent(value) && json.Unmarshal(value, &id) != nil {
		return "", refuse(CodeClaims, "The token's %s must be a string or a whole number.", claim)
	}
	return id, nil
}

// stringList reads an array of strings, or one string that split turns into a list.
func stringList(value jsontext.Value, split func(string) []string) (list []string, ok bool) {
	if absent(value) {
		return nil, true
	}
	if value.Kind() == '"' {
		var one string
		err := json.Unmarshal(value, &one)
		return split(one), err == nil
	}
	if json.Unmarshal(value, &list) != nil {
		return nil, false
	}
	return list, true
}

func absent(value jsontext.Value) bool { return len(value) == 0 || value.Kind() == 'n' }

func controlToSpace(r rune) rune {
	if unicode.IsControl(r) {
		return ' '
	}
	return r
}
