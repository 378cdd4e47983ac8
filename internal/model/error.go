package model

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// The codes of an [Error].
const (
	CodeUnreachable     = "model_unreachable"
	CodeTimeout         = "model_timeout"
	CodeRefusedKey      = "model_refused_key"
	CodeRateLimited     = "model_rate_limited"
	CodeOutOfQuota      = "model_out_of_quota"
	CodeNotFound        = "model_not_found"
	CodeContextOverflow = "model_context_overflow"
	CodeBadRequest      = "model_bad_request"
	CodeFailed          = "model_failed"
	CodeInterrupted     = "model_interrupted"
	CodeBadReply        = "model_bad_reply"
	CodeReplyTooLarge   = "model_reply_too_large"
)

// Error is a request to a model that failed.
type Error struct {
	// Code is stable, and safe to show to anyone.
	Code string
	// Detail is for the operator. It names the fix, and never holds the key.
	Detail string

	retryAfter time.Duration
}

func (e *Error) Error() string { return e.Code + ": " + e.Detail }

func errorf(code, format string, args ...any) *Error {
	return &Error{Code: code, Detail: fmt.Sprintf(format, args...)}
}

// transient reports whether the same request may soon succeed. A timeout is
// not: the person has already waited long enough.
func (e *Error) transient() bool {
	switch e.Code {
	case CodeUnreachable, CodeRateLimited, CodeFailed, CodeInterrupted:
		return e.retryAfter <= maxRetryAfter
	}
	return false
}

// responseError explains an answer other than 200.
func responseError(response *http.Response) *Error {
	body, _ := io.ReadAll(response.Body) // the status alone will do
	root := gjson.ParseBytes(body)
	if root.IsArray() { // Gemini
		root = root.Get("0")
	}
	if inner := root.Get("error"); inner.Exists() {
		root = inner
	}
	err := providerError(response.StatusCode, root)
	if seconds, notNumber := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 32); notNumber == nil {
		err.retryAfter = time.Duration(seconds) * time.Second
	}
	return err
}

// streamError explains an error inside a 200 stream. Some give a status as their code.
func streamError(report gjson.Result) *Error {
	if status := int(report.Get("code").Int()); status >= 400 && status < 600 {
		return providerError(status, report)
	}
	return providerError(http.StatusOK, report)
}

var overflowWords = regexp.MustCompile(`(?i)context[ _](length|size|window)|prompt is too long|input token count`)

func providerError(status int, report gjson.Result) *Error {
	kind := report.Get("code").Str + " " + report.Get("type").Str
	message := cmp.Or(report.Get("message").Str, report.Get("detail").String(), report.Str)
	explain := func(code, fix string) *Error {
		return errorf(code, "%s. The provider answered %d: %s", fix, status, cmp.Or(message, http.StatusText(status)))
	}
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// Without the provider's words, which tend to quote part of the key.
		return errorf(CodeRefusedKey, "check --model-key (OPENAI_API_KEY), and that it may use this model. The provider answered %d", status)
	case status == http.StatusPaymentRequired || strings.Contains(kind, "insufficient_quota"):
		return explain(CodeOutOfQuota, "add credit to the provider's account")
	case status == http.StatusTooManyRequests || strings.Contains(kind, "rate_limit"):
		return explain(CodeRateLimited, "wait, or raise the account's rate limit")
	case overflowWords.MatchString(kind + " " + message):
		return explain(CodeContextOverflow, "use a model with a larger context, or offer fewer actions")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || status >= 300 && status < 400:
		return explain(CodeNotFound, "check --model, --model-api, and --model-url, which usually ends in /v1")
	case strings.Contains(kind, "tool_use_failed"): // Groq
		return explain(CodeFailed, "the model wrote a malformed call: if it often does, choose another --model")
	case status == http.StatusOK || status == http.StatusRequestTimeout || status >= 500:
		return explain(CodeFailed, "try again, and see the provider's status or log")
	default:
		return explain(CodeBadRequest, "check that --model takes tools, and that --model-api suits it")
	}
}

// forLog returns the error as one bounded line that does not hold key.
func (e *Error) forLog(key string) *Error {
	detail := e.Detail
	if key != "" {
		detail = strings.ReplaceAll(detail, key, "[key]")
	}
	return errorf(e.Code, "%.500s", strings.Join(strings.Fields(detail), " "))
}
