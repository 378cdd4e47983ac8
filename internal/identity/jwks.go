package identity

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/lestrrat-go/jwx/v3/jwk"

	"github.com/sayso-dev/sayso/internal/panics"
)

const (
	keysFreshFor     = 10 * time.Minute
	keysOutageGrace  = 6 * time.Hour
	minFetchInterval = 10 * time.Second
	fetchTimeout     = 5 * time.Second
	maxJWKSBytes     = 1 << 20
)

// remoteKeys is the cached content of a JWKS URL.
type remoteKeys struct {
	url    string
	client *http.Client

	mu        sync.Mutex
	keys      keySet
	fetchedAt time.Time
	triedAt   time.Time
	failure   error         // of the last fetch
	fetched   chan struct{} // closed when the last fetch has ended
}

func newRemoteKeys(address string, client *http.Client) (*remoteKeys, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || !slices.Contains([]string{"https", "http"}, parsed.Scheme) {
		return nil, errors.New("the JWKS URL is not an http or https URL: write it like https://id.example.com/.well-known/jwks.json")
	}
	if client == nil {
		return nil, errors.New("a JWKS URL needs an HTTP client to fetch it")
	}
	return &remoteKeys{url: address, client: client}, nil
}

func (r *remoteKeys) find(ctx context.Context, head header) ([]key, error) {
	if fetched := r.refresh(ctx, head.keyID); fetched != nil {
		select {
		case <-fetched:
		case <-ctx.Done():
			return nil, refuse(CodeKeysUnavailable, "The request ended before the app's JWKS URL answered. Try again.")
		}
	}
	r.mu.Lock()
	keys, age, failure := r.keys, time.Since(r.fetchedAt), r.failure
	r.mu.Unlock()
	cachedKeyUsable := age <= keysOutageGrace && len(keys.named(head.keyID)) > 0
	if failure != nil && !cachedKeyUsable {
		return nil, refuse(CodeKeysUnavailable, "The app's JWKS URL cannot be read: %s.", failure)
	}
	return keys.find(ctx, head)
}

// refresh starts a fetch if one is due, and returns a channel if the caller must wait for it.
func (r *remoteKeys) refresh(ctx context.Context, keyID string) <-chan struct{} {
	r.mu.Lock()
	defer r.mu.Unlock()
	known, age := len(r.keys.named(keyID)) > 0, time.Since(r.fetchedAt)
	if known && age < keysFreshFor {
		return nil
	}
	// fetchTimeout is shorter than minFetchInterval, so two fetches never overlap.
	if time.Since(r.triedAt) >= minFetchInterval {
		r.triedAt, r.fetched = time.Now(), make(chan struct{})
		go r.update(context.WithoutCancel(ctx), r.fetched)
	}
	if known && r.failure != nil && age < keysOutageGrace {
		return nil // Nobody waits on a URL that is known to be down.
	}
	return r.fetched
}

func (r *remoteKeys) update(ctx context.Context, done chan<- struct{}) {
	defer close(done)
	var keys keySet
	err := panics.Catch(func() (err error) {
		keys, err = r.fetch(ctx)
		return err
	})
	if _, panicked := errors.AsType[*panics.Error](err); panicked {
		// The failure is shown to browsers, which must not see a stack.
		err = errors.New("its keys could not be read")
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.failure = err; err == nil {
		r.keys, r.fetchedAt = keys, time.Now()
	}
}

// errUnreachable replaces network errors, since those name internal addresses that a browser must not see.
var errUnreachable = errors.New("it did not answer. Check the URL, and --allow-private if its address is private")

func (r *remoteKeys) fetch(ctx context.Context) (keySet, error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, r.url, nil)
	if err != nil {
		return nil, errUnreachable
	}
	response, err := r.client.Do(request)
	if err != nil {
		return nil, errUnreachable
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("it answered %d. Check the URL", response.StatusCode)
	}
	var document struct {
		Keys []jsontext.Value `json:"keys"`
	}
	if err := json.UnmarshalRead(io.LimitReader(response.Body, maxJWKSBytes), &document); err != nil || document.Keys == nil {
		return nil, errors.New("its answer is not a key set of at most 1 MiB. Use the jwks_uri of your identity provider")
	}
	return usableKeys(document.Keys), nil
}

// usableKeys skips what cannot verify a token, since real sets also hold keys for other purposes.
func usableKeys(entries []jsontext.Value) keySet {
	var keys keySet
	for _, entry := range entries {
		parsed, err := jwk.ParseKey(entry)
		if err != nil {
			continue
		}
		if public, err := publicKey(parsed); err == nil {
			keys = append(keys, public)
		}
	}
	return keys
}
