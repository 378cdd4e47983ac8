package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"
)

// load plays this many turns of one kind, in threads of o.threadTurns, and stops at the first that is wrong.
func (s *server) load(ctx context.Context, o options, kind turnKind, turns int) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(o.clients)
	for left := turns; left > 0; left -= o.threadTurns {
		group.Go(func() error {
			_, err := s.converse(ctx, kind, min(left, o.threadTurns))
			return err
		})
	}
	return group.Wait()
}

// converse plays a new thread with the given number of turns.
func (s *server) converse(ctx context.Context, kind turnKind, turns int) (*thread, error) {
	t, err := s.newThread()
	for err == nil && t.turns < turns {
		err = s.turn(ctx, t, kind)
	}
	return t, err
}

func (s *server) newThread() (t *thread, err error) {
	t = &thread{id: rand.Text(), onFirstText: func() {}}
	if s.token != nil {
		t.token, err = s.token()
	}
	return t, err
}

// turn sends the thread's next message, verifies the reply, and keeps both.
func (s *server) turn(ctx context.Context, t *thread, kind turnKind) error {
	t.ask(kind)
	reply, err := s.exchange(ctx, t, s.encode(t))
	if err == nil {
		t.messages = append(t.messages, reply.messages()...)
		t.turns++
		err = reply.verify(kind, t.subject)
	}
	if err != nil {
		return fmt.Errorf("%s, in a %s turn: %w", s.name, kind, err)
	}
	return nil
}

// exchange sends one input and reads the stream to its end.
func (s *server) exchange(ctx context.Context, t *thread, input any) (*reply, error) {
	body, err := json.Marshal(input)
	if err != nil {
		return nil, err
	}
	t.sent = time.Now()
	response, err := send(ctx, http.MethodPost, s.endpoint, t.token, body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return readReply(response.Body, t.onFirstText)
}

// await polls until done returns true.
func await(ctx context.Context, done func() (bool, error)) error {
	for {
		if yes, err := done(); yes || err != nil {
			return err
		}
		if err := pause(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
}

func pause(ctx context.Context, length time.Duration) error {
	select {
	case <-time.After(length):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
