package main

import (
	"context"
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/backend"
	"github.com/sayso-dev/sayso/internal/store"
	sayso "github.com/sayso-dev/sayso/sdk/go"
)

func prepareImport(ctx context.Context, r *rig, operations int) (job, error) {
	spec, err := json.Marshal(generatedSpec(operations), json.Deterministic(true))
	return timed(func() error {
		return expect(ctx, http.MethodPost, appURL(r.node, appID)+"/registry/import?merge=false", r.adminKey, spec, `"http":{`, operations)
	}), err
}

// generatedSpec returns an OpenAPI document with operations that read and replace many kinds of record. Each kind has a
// schema, and all the schemas refer to a shared one.
func generatedSpec(operations int) object {
	random := mathrand.New(mathrand.NewPCG(1, 2)) //nolint:gosec // The same workload on every run.
	text := func() object { return object{"type": "string", "description": someWords(random, 8)} }
	ref := func(name string) object { return object{"$ref": "#/components/schemas/" + name} }
	paths, schemas := object{}, object{"Address": object{"type": "object", "properties": object{"street": text(), "city": text()}}}
	for i := range operations / 2 {
		name := fmt.Sprint("Record", i)
		schemas[name] = object{"type": "object", "required": []string{"note"}, "properties": object{"note": text(), "owner": text(), "address": ref("Address")}}
		content := object{"application/json": object{"schema": ref(name)}}
		responses := object{"200": object{"description": "The record.", "content": content}}
		paths[fmt.Sprintf("/records%d/{id}", i)] = object{
			"parameters": []object{{"name": "id", "in": "path", "required": true, "schema": text()}},
			"get":        object{"operationId": "get" + name, "summary": someWords(random, 12), "responses": responses},
			"put":        object{"operationId": "replace" + name, "summary": someWords(random, 12), "responses": responses, "requestBody": object{"content": content}},
		}
	}
	return object{"openapi": "3.0.3", "info": object{"title": "Records", "version": "1"}, "paths": paths, "components": object{"schemas": schemas}}
}

func prepareThreadList(everyPage bool) func(context.Context, *rig, int) (job, error) {
	const pageSize = 50
	return func(ctx context.Context, r *rig, threads int) (job, error) {
		sub := rand.Text()
		token, err := r.app.Token(userNamed(sub))
		if err != nil {
			return nil, err
		}
		err = r.db.seed(ctx, "threads", `
			INSERT INTO threads (id, app_id, org, sub, key, title, tried_by, stamp, lease_until, created_at, updated_at)
			SELECT gen_random_uuid(), $1, '', $2, 'thread-' || n, 'Where is my order?', '', 1, at, at, at
			FROM generate_series(1, $3) n, LATERAL (SELECT now() - n * interval '1 hour' AS at) moment`, appID, sub, threads)
		wanted := pageSize
		if everyPage {
			wanted = threads
		}
		return timed(func() error {
			for listed, cursor := 0, ""; listed < wanted; {
				var page struct {
					Threads []struct{} `json:"threads"`
					Next    string     `json:"next"`
				}
				answer, err := fetch(ctx, http.MethodGet, fmt.Sprintf("%s/threads?limit=%d&cursor=%s", appURL(r.node, appID), pageSize, url.QueryEscape(cursor)), token, nil)
				if err == nil {
					err = json.Unmarshal(answer, &page)
				}
				if err != nil {
					return err
				}
				if listed, cursor = listed+len(page.Threads), page.Next; cursor == "" && listed != wanted {
					return fmt.Errorf("the list ended after %d threads", listed)
				}
			}
			return nil
		}), err
	}
}

// prepareSync times the sync of a client that has none of the thread, as after a reload.
func prepareSync(ctx context.Context, r *rig, messages int) (job, error) {
	t, err := r.sayso.converse(ctx, textTurn, messages/2)
	return timed(func() error {
		return expect(ctx, http.MethodPost, r.sayso.endpoint, t.token, runInput(t, nil, object{}), `"role":`, messages)
	}), err
}

func prepareExport(format string) func(context.Context, *rig, int) (job, error) {
	return func(ctx context.Context, r *rig, events int) (job, error) {
		id := fmt.Sprint("export-", format, "-", events)
		if _, err := r.createApp(ctx, r.node, object{"id": id}); err != nil {
			return nil, err
		}
		err := r.db.seed(ctx, "audit", `
			INSERT INTO audit (app_id, at, type, actor, org, thread, conversation, call_id, action, status, detail)
			SELECT $1, now() - n * interval '1 second', 'call', 'user-' || n % 200, 'org-' || n % 20, 'thread-' || n, gen_random_uuid(), 'call_' || n, $2, 'succeeded',
				json_build_object('revision', 1, 'method', 'none', 'arguments', json_build_object('id', 'A-' || n, 'reason', 'The customer asked.'),
					'delivery', json_build_object('httpStatus', 200, 'attempts', 1, 'milliseconds', 40))
			FROM generate_series(1, $3) n`, id, calledAction, events)
		return timed(func() error {
			return expect(ctx, http.MethodGet, appURL(r.node, id)+"/audit/export?format="+format, r.adminKey, nil, calledAction, events)
		}), err
	}
}

// prepareVerification times the SDK's check of a call that the server's own delivery code has signed. One check is too
// short to time, so each reading is the mean of many.
func prepareVerification(ctx context.Context, r *rig, kib int) (job, error) {
	const calls = 100
	verifier, err := sayso.NewVerifier(r.app.config())
	if err != nil {
		return nil, err
	}
	token, err := r.app.Token(userNamed("user"))
	args := store.Document(arguments{ID: "A", Reason: strings.Repeat("Asked by email. ", kib*1024/16)})
	return func() (took time.Duration, err error) {
		receiver := &http.Client{Transport: roundTrip(func(request *http.Request) *http.Response {
			began := time.Now()
			_, err := verifier.Verify(request)
			took += time.Since(began)
			answer := httptest.NewRecorder()
			sayso.Respond(answer, object{}, err)
			return answer.Result()
		})}
		for range calls {
			outcome := backend.Deliver(ctx, receiver, backend.Target{URL: "http://backend.test/", SigningSecrets: []string{r.app.SigningSecret}}, backend.Call{
				ID: "call_" + rand.Text(), App: appID, Thread: "thread", Action: calledAction, Arguments: args, UserToken: token, AcceptedAt: time.Now(),
			})
			if outcome.Status != backend.Succeeded {
				return 0, fmt.Errorf("the call was refused: %s", outcome.Message)
			}
		}
		return took / calls, nil
	}, err
}

// roundTrip answers requests in this process.
type roundTrip func(*http.Request) *http.Response

func (f roundTrip) RoundTrip(request *http.Request) (*http.Response, error) { return f(request), nil }
