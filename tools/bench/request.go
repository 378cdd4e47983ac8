package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
)

// client reuses its connections, as a browser or a load balancer does. Its timeout is long enough for a stream that is
// held open.
var client = &http.Client{Timeout: 3 * time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 1024, DisableCompression: true}}

// send sends a request, and treats any status but 2xx as an error. A body that is not already bytes is encoded as JSON.
func send(ctx context.Context, method, url, bearer string, body any) (response *http.Response, err error) {
	data, encoded := body.([]byte)
	if !encoded && body != nil {
		if data, err = json.Marshal(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, url, bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	if bearer != "" {
		request.Header.Set("Authorization", "Bearer "+bearer)
	}
	if response, err = client.Do(request); err != nil || response.StatusCode/100 == 2 {
		return response, err
	}
	defer response.Body.Close()
	problem, _ := io.ReadAll(io.LimitReader(response.Body, 1000))
	return nil, fmt.Errorf("%s %s answered %s: %s", method, request.URL.Path, response.Status, problem)
}

// fetch sends a request and reads the whole answer.
func fetch(ctx context.Context, method, url, bearer string, body any) ([]byte, error) {
	response, err := send(ctx, method, url, bearer, body)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}

// expect fetches an answer, and fails unless it contains text the given number of times.
func expect(ctx context.Context, method, url, bearer string, body any, text string, times int) error {
	answer, err := fetch(ctx, method, url, bearer, body)
	if found := bytes.Count(answer, []byte(text)); err == nil && found != times {
		return fmt.Errorf("the answer has %q %d times, and not %d: %.500s", text, found, times, answer)
	}
	return err
}
