package api_test

import (
	"crypto/ed25519"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/lestrrat-go/jwx/v3/jwa"
	"github.com/lestrrat-go/jwx/v3/jwk"
	"github.com/lestrrat-go/jwx/v3/jws"

	"github.com/sayso-dev/sayso/api/apitest"
	"github.com/sayso-dev/sayso/internal/apps"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

func TestAnIdentityProvidersTokenWorksInSaysoAndInTheSDK(t *testing.T) {
	in, chat := start(t)
	key := ed25519.NewKeyFromSeed([]byte(strings.Repeat("k", ed25519.SeedSize)))
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		public, _ := jwk.Import(key.Public())
		_ = json.MarshalWrite(w, map[string]any{"keys": []any{public}})
	}))
	defer provider.Close()
	token, err := jws.Sign(fmt.Appendf(nil, `{"sub":"ada","iss":"pool","exp":%d,"token_use":"access","client_id":"web",
		"cognito:groups":["orders.read"],"scope":"orders.refund"}`, in.Now().Unix()+60), jws.WithKey(jwa.EdDSA(), key))
	same(t, "error", err, nil)

	config := sayso.Config{
		App: "shop", SigningSecrets: []string{in.Credentials.SigningSecret},
		JWKSURL: provider.URL, Issuer: "pool", Audience: "web", Claims: sayso.Claims{Preset: "cognito"},
	}
	verifier, err := sayso.NewVerifier(config)
	same(t, "error", err, nil)
	backend := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		call, err := verifier.Verify(r)
		if err != nil {
			t.Error(err)
			return
		}
		_ = json.MarshalWrite(w, map[string]any{"result": call.User.Permissions})
	}))
	defer backend.Close()

	in.Admin("PATCH", apitest.App, apps.Settings{BackendURL: backend.URL, TokenKeys: apps.TokenKeys{
		JWKSURL: config.JWKSURL, Issuer: config.Issuer, Audience: config.Audience, Mapping: config.Claims,
	}}).Want(http.StatusOK, `"preset":"cognito"`)
	in.Do("GET", apitest.App+"/actions", string(token), nil).Want(http.StatusOK, "find_orders").Lacks("refund_order")
	in.Model.Script(propose(find))
	in.Do("POST", apitest.App+"/agent", string(token), chat.Body(apitest.Words("find"))).Want(http.StatusOK, "succeeded", "orders.read")

	in.Admin("PATCH", apitest.App, `{"permissionsClaim":"/user_metadata/roles"}`).Want(http.StatusUnprocessableEntity, "users can edit")
	in.Admin("PATCH", apitest.App, `{"permissionsClaim":"/scope"}`).Want(http.StatusOK)
	in.Do("GET", apitest.App+"/actions", string(token), nil).Want(http.StatusOK, "refund_order").Lacks("find_orders")
}
