package model

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const (
	maxAttempts   = 3
	firstBackoff  = 250 * time.Millisecond
	maxRetryAfter = 5 * time.Second
	// drainLimit is how long a finished reply waits for its connection to come free.
	drainLimit = 250 * time.Millisecond
)

// api is one wire format.
type api interface {
	path() string
	body(Request) (*requestBody, error)
	// read adds one event, which is valid JSON, to a reply.
	read(reply *draft, event string)
}

// client does what both APIs share: transport, time limits and retries.
type client struct {
	config  Config
	source  string
	api     api
	sdk     sdkTransport
	backoff time.Duration
}

func (c *client) Reply(ctx context.Context, request Request, onText func(string)) (Reply, error) {
	body, err := c.api.body(request)
	if err != nil {
		return Reply{}, err
	}
	for attempt := 1; ; attempt++ {
		reply := &draft{onText: onText}
		failure := c.attempt(ctx, body, reply)
		shown := Reply{Text: reply.text.String()}
		switch {
		case ctx.Err() != nil:
			return shown, ctx.Err()
		case failure == nil:
			return reply.complete(request.Tools, c.source, c.config.MaxOutput), nil
		case shown.Text != "" || !failure.transient() || attempt == maxAttempts:
			return shown, failure.forLog(c.config.Key)
		}
		pause := c.backoff << (attempt - 1)
		select {
		case <-time.After(max(failure.retryAfter, pause/2+rand.N(pause/2))): //nolint:gosec // jitter
		case <-ctx.Done():
			return shown, ctx.Err()
		}
	}
}

// attempt makes one request, and fills reply from its stream.
func (c *client) attempt(ctx context.Context, body *requestBody, reply *draft) *Error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watch := startWatchdog(c.config.FirstByte, cancel)
	defer watch.stop()

	response, err := c.sdk.post(ctx, c.api.path(), body)
	if response == nil {
		if ctx.Err() != nil {
			return c.timeout(false)
		}
		if wrapper, ok := errors.AsType[*url.Error](err); ok {
			err = wrapper.Err // the URL may hold a secret
		}
		return errorf(CodeUnreachable, "check --model-url (OPENAI_BASE_URL), and that the provider is up: %v", err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return responseError(response)
	}

	started := false
	err = readEvents(response.Body, func() { watch.allow(c.config.Idle) }, func(event string) bool {
		started = true
		reply.read(c.api, event)
		return !reply.ended && reply.err == nil
	})
	switch {
	case reply.err != nil:
		return reply.err
	case reply.finished:
		// A body that is closed unread takes its connection with it.
		watch.allow(drainLimit)
		_, _ = io.Copy(io.Discard, response.Body)
		return nil
	case ctx.Err() != nil:
		return c.timeout(started)
	case errors.Is(err, errEventTooLarge):
		return errorf(CodeReplyTooLarge, "the provider sent an event of more than %d MiB: check --model-url", maxEventSize>>20)
	case !started && !strings.HasPrefix(response.Header.Get("Content-Type"), "text/event-stream"):
		return errorf(CodeBadReply, "the provider answered with %q and no event stream: check --model-url, which usually ends in /v1", response.Header.Get("Content-Type"))
	default:
		return errorf(CodeInterrupted, "the stream ended before the reply did: try again, and check any proxy before the provider")
	}
}

func (c *client) timeout(started bool) *Error {
	const fix = "check the provider's load, or choose a faster --model"
	if started {
		return errorf(CodeTimeout, "the model fell silent for %s: %s", c.config.Idle, fix)
	}
	return errorf(CodeTimeout, "the model did not start within %s: %s", c.config.FirstByte, fix)
}
