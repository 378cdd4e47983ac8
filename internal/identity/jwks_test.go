package identity_test

import (
	"crypto"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/lestrrat-go/jwx/v3/jwk"

	"github.com/sayso-dev/sayso/internal/identity"
)

// provider is a JWKS URL that takes a second to answer, and is down while it has no document.
type provider struct {
	document atomic.Pointer[string]
	fetches  atomic.Int32
}

func newProvider(keys ...string) (*provider, *identity.Verifier) {
	p := new(provider)
	p.publish(keys...)
	config := identity.Keys{Secrets: []string{secret}, JWKSURL: issuer + "jwks", Issuer: issuer, Audience: "api"}
	return p, must(identity.NewVerifier("shop", config, &http.Client{Transport: p}))
}

func (p *provider) publish(keys ...string) {
	p.document.Store(new(`{"keys":[` + strings.Join(keys, ",") + `]}`))
}

func (p *provider) RoundTrip(*http.Request) (*http.Response, error) {
	p.fetches.Add(1)
	time.Sleep(time.Second)
	document := p.document.Load()
	if document == nil {
		return nil, errors.New("dial ECHO: refused")
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(*document))}, nil
}

func (p *provider) expectFetches(t *testing.T, want int32) {
	t.Helper()
	if got := p.fetches.Load(); got != want {
		t.Fatalf("fetched %d times, want %d", got, want)
	}
}

// publicJWK writes a key with no alg, and with members such as `"kid":"a",` in front.
func publicJWK(key crypto.Signer, members string) string {
	return "{" + members + string(must(json.Marshal(must(jwk.Import(key.Public()))))[1:])
}

func es256(key crypto.Signer, kid string) string {
	return sign(key, fmt.Sprintf(`{"alg":"ES256","kid":%q}`, kid), issued)
}

func TestJWKSSkipsUnusableKeys(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p, verifier := newProvider(
			`{"kty":"future","kid":"odd"}`, `7`,
			`{"kty":"oct","kid":"secret","k":"`+encode(secret)+`"}`,
			publicJWK(otherKey, `"kid":"enc","use":"enc",`),
			publicJWK(otherKey, `"kid":"wrap","key_ops":["wrapKey"],`),
			`{"kty":"RSA","kid":"weak","e":"AQAB","n":"`+encode(string(weakKey.N.Bytes()))+`"}`,
			publicJWK(rsaKey, `"kid":"rsa","alg":"RS256",`),
			publicJWK(ecKey, `"kid":"ec",`),
		)
		p.expectFetches(t, 0)
		expect(t, verifier, es256(ecKey, "ec"), "")
		expect(t, verifier, sign(ecKey, `{"alg":"ES256"}`, issued), "")
		expect(t, verifier, sign(rsaKey, `{"alg":"RS256","kid":"rsa"}`, issued), "")
		expect(t, verifier, sign(rsaKey, `{"alg":"PS256","kid":"rsa"}`, issued), identity.CodeAlgorithm)
		expect(t, verifier, sign(weakKey, `{"alg":"RS256","kid":"weak"}`, issued), identity.CodeUnknownKey)
		expect(t, verifier, es256(otherKey, "enc"), identity.CodeUnknownKey)
		expect(t, verifier, es256(otherKey, "wrap"), identity.CodeUnknownKey)
		expect(t, verifier, hs256(issued), identity.CodeAlgorithm)
		p.expectFetches(t, 1)
	})
}

func TestJWKSRotation(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		p, verifier := newProvider(publicJWK(ecKey, `"kid":"old",`))
		var crowd sync.WaitGroup
		for range 20 {
			crowd.Go(func() {
				if _, err := verifier.Verify(t.Context(), es256(ecKey, "old"), now); err != nil {
					t.Error(err)
				}
			})
		}
		crowd.Wait()
		for i := range 20 {
			expect(t, verifier, es256(otherKey, fmt.Sprint("ECHO", i)), identity.CodeUnknownKey)
		}
		p.expectFetches(t, 1)

		p.publish(publicJWK(ecKey, `"kid":"old",`), publicJWK(otherKey, `"kid":"new",`))
		time.Sleep(10 * time.Second)
		expect(t, verifier, es256(otherKey, "new"), "")

		p.publish(publicJWK(otherKey, `"kid":"new",`))
		time.Sleep(9 * time.Minute)
		expect(t, verifier, es256(ecKey, "old"), "")
		p.expectFetches(t, 2)
		time.Sleep(time.Minute)
		expect(t, verifier, es256(ecKey, "old"), identity.CodeUnknownKey)
	})
}

func TestJWKSOutage(t *testing.T) {
	t.Parallel()
	for name, document := range map[string]*string{"down": nil, "a web page": new("<p>ECHO"), "other JSON": new("{}")} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				p, verifier := newProvider(publicJWK(ecKey, `"kid":"a",`))
				token := es256(ecKey, "a")
				expect(t, verifier, token, "")

				p.document.Store(document)
				time.Sleep(time.Hour)
				expect(t, verifier, token, "")
				expect(t, verifier, es256(otherKey, "b"), identity.CodeKeysUnavailable)

				time.Sleep(4 * time.Hour)
				before := time.Now()
				expect(t, verifier, token, "")
				if !time.Now().Equal(before) {
					t.Error("waited for a URL that was known to be down")
				}

				time.Sleep(time.Hour)
				expect(t, verifier, token, identity.CodeKeysUnavailable)

				p.publish(publicJWK(ecKey, `"kid":"a",`))
				time.Sleep(10 * time.Second)
				expect(t, verifier, token, "")
			})
		})
	}
}
