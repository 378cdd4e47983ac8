package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

// client keeps its connections, as a browser or a load balancer does.
var client = &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true}}

// load plays this many turns of one kind, in threads of o.threadTurns, and stops at the first that is wrong.
func (s *server) load(ctx context.Context, o options, kind turnKind, turns int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(o.clients)
	for left := turns; left > 0; left -= o.threadTurns {
		group.Go(func() error {
			t, err := s.newThread()
			for err == nil && t.turns < min(left, o.threadTurns) {
				err = s.turn(ctx, t, kind)
			}
			return err
		})
	}
	return group.Wait()
}

func (s *server) newThread() (t *thread, err error) {
	t = &thread{id: rand.Text()}
	if s.token != nil {
		t.token, err = s.token()
	}
	return t, err
}

// turn sends the thread's next message, verifies the reply, and keeps both.
func (s *server) turn(ctx context.Context, t *thread, kind turnKind) (err error) {
	defer func() {
		if err != nil {
			err = fmt.Errorf("%s, in a %s turn: %w", s.name, kind, err)
		}
	}()
	id := rand.Text()
	t.messages = append(t.messages, message{id: rand.Text(), role: "user", content: fmt.Sprintf(promptFormat, kind, t.turns, id)})
	response, err := post(ctx, s.endpoint, t.token, s.encode(t))
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := readReply(response.Body)
	if err != nil {
		return err
	}
	t.messages = append(t.messages, reply.messages()...)
	t.turns++
	return reply.verify(kind, id)
}

// post sends JSON, and takes any status but a 2xx for an error.
func post(ctx context.Context, url, bearer string, body any) (*http.Response, error) {
	data, err := json.Marshal(body)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	response, err := client.Do(request)
	if err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	problem, _ := io.ReadAll(io.LimitReader(response.Body, 1000))
	return nil, fmt.Errorf("%s: %s", response.Status, problem)
}
