package sayso_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

type vectorFile struct {
	Now            time.Time
	App            string
	SigningSecrets []string
	JWKS           jsontext.Value
	Keys           map[string]struct {
		TokenSecrets                         []string
		PublicKey, JWKSURL, Issuer, Audience string
	}
	Cases []struct {
		Name, Keys string
		Runs       int
		Requests   []struct {
			Headers    map[string]string
			Body, Code string
			Status     int
			Result     any
		}
	}
}

// RoundTrip serves the file's JWKS.
func (f *vectorFile) RoundTrip(*http.Request) (*http.Response, error) {
	response := httptest.NewRecorder()
	_, err := response.Write(f.JWKS)
	return response.Result(), err
}

// vectorActions are the ones that the file describes.
func vectorActions(runs *int) []sayso.Declaration {
	failures := map[string]error{"shipped": sayso.Refuse("shipped", "It has shipped."), "broken": errors.New("broken")}
	handler := func(_ context.Context, call *sayso.Call, args refundArgs) (string, error) {
		*runs++
		return call.User.Sub + " " + args.OrderID, failures[args.OrderID]
	}
	return []sayso.Declaration{
		sayso.Backend(sayso.Action{Name: "refund_order", Permissions: ada.Permissions}, handler),
		sayso.Backend(sayso.Action{Name: "delete_order", Locked: true}, handler),
		sayso.Backend(sayso.Action{Name: "hold_order", Risk: sayso.Low, RequireConfirmation: true, Locked: true}, handler),
		sayso.Client[refundArgs](sayso.Action{Name: "show_order"}),
		sayso.Previewed(sayso.Action{Name: "quote_order", Permissions: []string{"orders.read"}, Locked: true},
			func(_ context.Context, _ *sayso.Call, args refundArgs) (sayso.Preview[int], error) {
				return sayso.Preview[int]{Summary: "Quote " + args.OrderID, Data: 42}, failures[args.OrderID]
			},
			func(ctx context.Context, call *sayso.Call, args refundArgs, approved *sayso.Preview[int]) (string, error) {
				result, err := handler(ctx, call, args)
				return fmt.Sprint(result, " ", approved.Data), err
			}),
	}
}

func TestVectors(t *testing.T) {
	t.Parallel()
	var file vectorFile
	if err := json.Unmarshal(must(os.ReadFile("../vectors.json")), &file, json.MatchCaseInsensitiveNames(true)); err != nil || file.Cases == nil {
		t.Fatal("no vectors:", err)
	}
	for _, vector := range file.Cases {
		t.Run(vector.Name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				time.Sleep(time.Until(file.Now))
				keys, runs := file.Keys[vector.Keys], 0
				app := must(sayso.New(sayso.Config{
					App: file.App, SigningSecrets: file.SigningSecrets, TokenSecrets: keys.TokenSecrets,
					PublicKeyPEM: keys.PublicKey, JWKSURL: keys.JWKSURL, Issuer: keys.Issuer, Audience: keys.Audience,
					HTTPClient: &http.Client{Transport: &file}, Logger: testConfig(t).Logger,
				}, vectorActions(&runs)...))
				for i, want := range vector.Requests {
					request, response := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/", strings.NewReader(want.Body)), httptest.NewRecorder()
					for name, value := range want.Headers {
						request.Header.Set(name, value)
					}
					app.ServeHTTP(response, request)
					var got struct {
						Result any           `json:"result"`
						Error  sayso.Refusal `json:"error"`
					}
					err := json.Unmarshal(response.Body.Bytes(), &got)
					if err != nil || response.Code != want.Status || got.Error.Code != want.Code || !reflect.DeepEqual(got.Result, want.Result) {
						t.Errorf("request %d: got %d %s, want %d %s %v", i, response.Code, response.Body, want.Status, want.Code, want.Result)
					}
				}
				if runs != vector.Runs {
					t.Errorf("ran %d times, want %d", runs, vector.Runs)
				}
			})
		})
	}
}
