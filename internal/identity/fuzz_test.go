package identity_test

import (
	stdjson "encoding/json"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/sayso-dev/sayso/internal/identity"
)

// FuzzClaims signs any claims. A user who comes of them has only what another parser finds there,
// under the exact keys, and the same claims give nobody without the right signature.
func FuzzClaims(f *testing.F) {
	for _, seed := range []string{
		`{"sub":"ada","org":"acme","exp":1800000600,"permissions":["a","b"],"level":60,"roles":"x","sharedThreads":["t"],"name":"A\nB","context":{"k":1}}`,
		`{"sub":17,"exp":1800000600.5,"nbf":1800000000,"permissions":"a b","level":"admin","aud":["shop"]}`,
		`{"sub":"ada","exp":1800000600,"Permissions":["a"],"LEVEL":100,"aud":"other"}`, `{"sub":"ada","exp":1800000600,"sub":"eve"}`,
		`{"sub":"a\u0000b","exp":1800000600}`, `{"sub":"ada","exp":1e300}`, `{"sub":"ada","exp":1799999000}`, `{"sub":"ada"}`, `null`,
	} {
		f.Add(seed)
	}
	verifier := must(identity.NewVerifier("shop", identity.Keys{Secrets: []string{secret}}, nil))
	f.Fuzz(func(t *testing.T, claims string) {
		for _, forged := range []string{claims, sign([]byte(secret+"!"), `{"alg":"HS256"}`, claims), encode(`{"alg":"none"}`) + "." + encode(claims) + "."} {
			if _, err := verifier.Verify(t.Context(), forged, now); err == nil {
				t.Fatalf("%q was taken", forged)
			}
		}
		user, err := verifier.Verify(t.Context(), hs256(claims), now)
		if err != nil {
			if _, refused := errors.AsType[*identity.Refusal](err); !refused || user != nil {
				t.Fatalf("got %v and %v", user, err)
			}
			return
		}
		var raw map[string]stdjson.RawMessage
		if err := stdjson.Unmarshal([]byte(claims), &raw); err != nil {
			t.Fatal(err)
		}
		texts := func(key string) (list []string) {
			var one string
			if stdjson.Unmarshal(raw[key], &list) != nil && stdjson.Unmarshal(raw[key], &one) == nil {
				return append(strings.Fields(one), one)
			}
			return append(list, string(raw[key]))
		}
		for key, got := range map[string][]string{"sub": {user.Sub}, "org": {user.Org}, "permissions": user.Permissions, "roles": user.Roles, "sharedThreads": user.SharedThreads} {
			if slices.ContainsFunc(got, func(text string) bool { return text != "" && !slices.Contains(texts(key), text) }) {
				t.Fatalf("%s is %q, from %s", key, got, raw[key])
			}
		}
		if shown := user.Sub + user.Org + user.Name; user.Sub == "" || !utf8.ValidString(shown) || strings.ContainsFunc(shown, unicode.IsControl) {
			t.Fatalf("%+v cannot be stored or logged", user)
		}
		if left := user.ExpiresAt.Sub(now); left < -time.Minute || left > 26*time.Hour {
			t.Fatalf("it expires in %s", left)
		}
		if user.Level == nil {
			return
		}
		if raw["level"] == nil || *user.Level < 0 || *user.Level > 100 {
			t.Fatalf("the level is %d, from %s", *user.Level, raw["level"])
		}
	})
}
