package identity_test

import (
	"cmp"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/identity"
)

type issuerConfig struct {
	identity.Mapping
	Issuer   string `json:"issuer"`
	Audience string `json:"audience"`
}

// issuerVectors are shared with the Node SDK.
type issuerVectors struct {
	Claims map[string]any
	Cases  []struct {
		Name, Code string
		Config     issuerConfig
		Claims     map[string]any
		User       identity.User
	}
	BadConfigs []struct {
		Config issuerConfig
		Says   string
	}
}

func readIssuers(t *testing.T) (vectors issuerVectors) {
	t.Helper()
	if err := json.Unmarshal(must(os.ReadFile("../../sdk/issuers.json")), &vectors, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatal(err)
	}
	return vectors
}

// verifier has a key set with an encryption key in it, as Keycloak's does, and no alg, as Entra's.
func (c issuerConfig) verifier() (*identity.Verifier, error) {
	keys, _ := newProvider(publicJWK(otherKey, `"kid":"enc","use":"enc",`), publicJWK(rsaKey, `"kid":"a",`))
	return identity.NewVerifier("shop", identity.Keys{
		JWKSURL: issuer + "jwks", Issuer: cmp.Or(c.Issuer, issuer), Audience: c.Audience, Mapping: c.Mapping,
	}, &http.Client{Transport: keys})
}

func TestTokensOfRealIssuers(t *testing.T) {
	t.Parallel()
	vectors, untested := readIssuers(t), identity.Presets()
	for _, c := range vectors.Cases {
		untested = slices.DeleteFunc(untested, func(preset string) bool { return preset == c.Config.Preset })
		t.Run(c.Name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				claims := maps.Clone(vectors.Claims)
				maps.Copy(claims, c.Claims)
				verifier, token := must(c.Config.verifier()), sign(rsaKey, `{"alg":"RS256","kid":"a"}`, string(must(json.Marshal(claims))))
				if expect(t, verifier, token, c.Code); c.Code != "" {
					return
				}
				got, want := must(verifier.Verify(t.Context(), token, now)), c.User
				if got.Sub != want.Sub || got.Org != want.Org || got.Name != want.Name || !slices.Equal(got.Permissions, want.Permissions) {
					t.Errorf("got %+v, want %+v", got, want)
				}
			})
		})
	}
	if len(untested) > 0 {
		t.Errorf("no token of %v", untested)
	}
}

func TestBadMappingsNameTheFix(t *testing.T) {
	t.Parallel()
	for _, c := range readIssuers(t).BadConfigs {
		if _, err := c.Config.verifier(); err == nil || !strings.Contains(err.Error(), c.Says) {
			t.Errorf("%+v: got %v, want %q", c.Config, err, c.Says)
		}
	}
	_, err := identity.NewVerifier("shop", identity.Keys{Secrets: []string{secret}, Mapping: identity.Mapping{Preset: "auth0"}}, nil)
	if err == nil || !strings.Contains(err.Error(), "JWKS URL") {
		t.Errorf("a preset with no key of the provider's: got %v", err)
	}
}
