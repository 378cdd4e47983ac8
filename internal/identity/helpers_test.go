package identity_test

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/lestrrat-go/jwx/v3/jws/jwsbb"

	"github.com/sayso-dev/sayso/internal/identity"
)

const (
	secret = "0123456789abcdef0123456789abcdef"
	issuer = "https://id.example.com/"
	// issued are the claims of a good token from an identity provider.
	issued = `{"sub":"ada","exp":1800000600,"iss":"` + issuer + `","aud":"api"}`
)

var (
	now      = time.Unix(1_800_000_000, 0)
	rsaKey   = must(rsa.GenerateKey(rand.Reader, 2048))
	weakKey  = must(rsa.GenerateKey(rand.Reader, 1024))
	ecKey    = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	otherKey = must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	edKey    = ed25519.NewKeyFromSeed([]byte(secret))
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// sign signs a header and claims exactly as they are written.
func sign(key any, header, claims string) string {
	var fields struct {
		Alg string `json:"alg"`
	}
	if err := json.Unmarshal([]byte(header), &fields); err != nil {
		panic(err)
	}
	input := encode(header) + "." + encode(claims)
	return input + "." + encode(string(must(jwsbb.Sign(key, fields.Alg, []byte(input), rand.Reader))))
}

func hs256(claims string) string { return sign([]byte(secret), `{"alg":"HS256"}`, claims) }

func encode(text string) string { return base64.RawURLEncoding.EncodeToString([]byte(text)) }

func publicPEM(key crypto.Signer) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(key.Public()))}))
}

func privatePEM(key crypto.Signer) string {
	return string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(key))}))
}

func pemKeys(text string) identity.Keys {
	return identity.Keys{Secrets: []string{secret}, PublicKeyPEM: text, Issuer: issuer, Audience: "api"}
}

// expect verifies a token and checks the code of its refusal, which is empty for none.
func expect(t *testing.T, verifier *identity.Verifier, token, code string) {
	t.Helper()
	user, err := verifier.Verify(t.Context(), token, now)
	got := ""
	if refusal, ok := errors.AsType[*identity.Refusal](err); ok {
		got = refusal.Code
	} else if err != nil {
		got = fmt.Sprintf("%T", err)
	}
	if got != code || (user == nil) == (err == nil) {
		t.Fatalf("got user %v and %q (%v), want code %q", user, got, err, code)
	}
	if err != nil && strings.Contains(err.Error(), "ECHO") {
		t.Errorf("the refusal repeats the token: %v", err)
	}
}
