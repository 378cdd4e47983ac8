package provider

import (
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/internal/model"
	"github.com/sayso-dev/sayso/internal/model/wire"
)

// isTransient reports whether the same request may soon succeed. A timeout does not count,
// because the person has already waited long enough.
func isTransient(failure *model.Error) bool {
	switch failure.Code {
	case model.CodeUnreachable, model.CodeRateLimited, model.CodeFailed, model.CodeInterrupted:
		return true
	}
	return false
}

// responseError explains an answer other than 200.
func responseError(response *http.Response) *model.Error {
	body, _ := io.ReadAll(response.Body) // If the body cannot be read, the status alone will do.
	root := gjson.ParseBytes(body)
	if root.IsArray() { // Gemini wraps its error in a list.
		root = root.Get("0")
	}
	if inner := root.Get("error"); inner.Exists() {
		root = inner
	}
	return wire.ProviderError(response.StatusCode, root)
}

// retryAfterOf returns how long a response asks the client to wait, or 0.
func retryAfterOf(response *http.Response) time.Duration {
	seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32)
	if err != nil {
		return 0
	}
	return time.Duration(seconds) * time.Second
}

// forLog returns the error as one bounded line that does not hold key.
func forLog(failure *model.Error, key string) *model.Error {
	detail := failure.Detail
	if key != "" {
		detail = strings.ReplaceAll(detail, key, "[key]")
	}
	return model.Errorf(failure.Code, "%.500s", strings.Join(strings.Fields(detail), " "))
}
