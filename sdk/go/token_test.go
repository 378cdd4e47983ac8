package sayso_test

import (
	"crypto/ed25519"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/backend"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

func withKeyPair(config sayso.Config) sayso.Config {
	public, private, _ := ed25519.GenerateKey(nil)
	config.PublicKeyPEM = string(pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: must(x509.MarshalPKIXPublicKey(public))}))
	config.PrivateKeyPEM = string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must(x509.MarshalPKCS8PrivateKey(private))}))
	config.Issuer, config.Audience = "https://shop.example.com", "sayso"
	return config
}

func TestTokenHandler(t *testing.T) {
	t.Parallel()
	shop := newShop(testConfig(t))
	get := func(user *sayso.User, err error) *httptest.ResponseRecorder {
		response := httptest.NewRecorder()
		handler := shop.TokenHandler(func(*http.Request) (*sayso.User, error) { return user, err })
		handler.ServeHTTP(response, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil))
		if response.Header().Get("Cache-Control") != "no-store" || strings.Contains(response.Body.String(), "database") {
			t.Errorf("got %v %s", response.Header(), response.Body)
		}
		return response
	}
	expect(t, get(nil, nil), 401, "signed_out")
	expect(t, get(&ada, errors.New("database down")), 500, "internal_error")
	expect(t, get(&sayso.User{}, nil), 500, "internal_error")

	var answer map[string]string
	if err := json.Unmarshal(get(&ada, nil).Body.Bytes(), &answer); err != nil {
		t.Fatal(err)
	}
	delivery := newDelivery()
	delivery.body["userToken"] = answer["token"]
	expect(t, delivery.send(t.Context(), shop), 200, "ada")
}

func TestAsymmetricKeyShutsOutTheSharedSecret(t *testing.T) {
	t.Parallel()
	config := withKeyPair(testConfig(t))
	minting := newShop(config)
	config.PrivateKeyPEM = ""
	verifying, delivery := newShop(config), newDelivery()

	expect(t, delivery.send(t.Context(), verifying), 401, "token_algorithm")
	delivery.body["userToken"] = must(minting.Token(ada))
	expect(t, delivery.send(t.Context(), verifying), 200, "ada")
	if _, err := verifying.Token(ada); err == nil {
		t.Error("minted without a private key")
	}
}

func TestSecretsRotate(t *testing.T) {
	t.Setenv("SAYSO_APP", "shop\r\n")
	t.Setenv("SAYSO_TOKEN_SECRET", "new-"+tokenSecret+", "+tokenSecret)
	t.Setenv("SAYSO_SIGNING_SECRET", backend.NewSigningSecret()+","+signingSecret)
	rotating, delivery := newShop(sayso.ConfigFromEnv()), newDelivery()
	expect(t, delivery.send(t.Context(), rotating), 200, "ada")

	delivery.body["userToken"] = must(rotating.Token(ada))
	expect(t, delivery.send(t.Context(), newShop(testConfig(t))), 401, "token_signature")
}
