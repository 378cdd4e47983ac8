package delivery_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/risk"
)

func TestReadPreview(t *testing.T) {
	t.Parallel()
	fields := delivery.Fields{{Name: "to", Value: "Visa"}, {Name: "amount", Value: "42.10"}}
	for text, want := range map[string]*delivery.Preview{
		`{}`: {},
		`{"summary":"S","warning":"W","fields":null,"data":{"price":1}}`:            {Summary: "S", Warning: "W"},
		`{"fields":{"to":"Visa","amount":42.10}}`:                                   {Fields: fields},
		`{"fields":[{"name":"to","value":"Visa"},{"name":"amount","value":42.10}]}`: {Fields: fields},

		`null`:                     nil,
		`"Refund it"`:              nil,
		`{"summary":1}`:            nil,
		`{"fields":"to"}`:          nil,
		`{"fields":["to"]}`:        nil,
		`{"fields":{"a":1,"a":2}}`: nil,
		`{"fields":{"a":`:          nil,
		`{"data":"` + strings.Repeat("a", 16<<10) + `"}`: nil,
	} {
		got, err := delivery.ReadPreview([]byte(text))
		wrongValue := want != nil && !reflect.DeepEqual(got, *want)
		if (err != nil) != (want == nil) || wrongValue {
			t.Errorf("%.80s: got %+v, %v", text, got, err)
		}
	}
}

func TestEachTypeOfMessageHasOnlyItsOwnFields(t *testing.T) {
	t.Parallel()
	call := &delivery.Call{
		Thread: "t", Action: "a", Arguments: []byte(`{}`), UserToken: "u", AcceptedAt: time.Unix(0, 0).UTC(),
		Confirmation: delivery.Confirmation{Method: risk.Unconfirmed},
	}
	const callFields = `"thread":"t","action":"a","arguments":{},"userToken":"u","acceptedAt":"1970-01-01T00:00:00Z","confirmation":{"method":"none"}}`
	for _, c := range []struct {
		message         delivery.Message
		body, webhookID string
	}{
		{delivery.Message{Type: delivery.TypePing}, `{"type":"ping","id":"1","app":"shop"}`, "1"},
		{delivery.Message{Type: delivery.TypeCall, Call: call}, `{"type":"action.call","id":"1","app":"shop",` + callFields, "1"},
		{delivery.Message{Type: delivery.TypePreview, Call: call}, `{"type":"action.preview","id":"1","app":"shop",` + callFields, "1_preview"},
		{
			delivery.Message{Type: delivery.TypeTokenRequest, TokenRequest: &delivery.TokenRequest{Sub: "ada", Routine: "r"}},
			`{"type":"token.request","id":"1","app":"shop","sub":"ada","routine":"r"}`, "1",
		},
	} {
		c.message.ID, c.message.App = "1", "shop"
		if body, err := json.Marshal(c.message); err != nil || string(body) != c.body {
			t.Errorf("got %s, %v; want %s", body, err, c.body)
		}
		if read, ok := delivery.ReadMessage([]byte(c.body), c.webhookID); !ok || read.Call == nil || read.TokenRequest == nil {
			t.Errorf("%s under %s: got %+v, %v", c.body, c.webhookID, read, ok)
		}
		if _, ok := delivery.ReadMessage([]byte(c.body), "2"); ok {
			t.Errorf("%s was read under another webhook id", c.body)
		}
	}
}
