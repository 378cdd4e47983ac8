package wire

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/sayso-dev/sayso/internal/model"
)

// StreamError explains an error that is reported inside a stream whose status was 200. Some providers
// give an HTTP status as the error's code.
func StreamError(report gjson.Result) *model.Error {
	if status := int(report.Get("code").Int()); status >= 400 && status < 600 {
		return ProviderError(status, report)
	}
	return ProviderError(http.StatusOK, report)
}

var overflowWords = regexp.MustCompile(`(?i)context[ _](length|size|window)|prompt is too long|input token count`)

// ProviderError turns a provider's status and error object into an error that names the fix.
func ProviderError(status int, report gjson.Result) *model.Error {
	kind := report.Get("code").Str + " " + report.Get("type").Str
	message := cmp.Or(report.Get("message").Str, report.Get("detail").String(), report.Str)
	explain := func(code, fix string) *model.Error {
		return model.Errorf(code, "%s. The provider answered %d: %s", fix, status, cmp.Or(message, http.StatusText(status)))
	}
	isRedirect := status >= 300 && status < 400
	switch {
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		// The provider's message is left out, because it tends to quote part of the key.
		return model.Errorf(model.CodeRefusedKey, "check --model-key (OPENAI_API_KEY), and that it may use this model. The provider answered %d", status)
	case status == http.StatusPaymentRequired || strings.Contains(kind, "insufficient_quota"):
		return explain(model.CodeOutOfQuota, "add credit to the provider's account")
	case status == http.StatusTooManyRequests || strings.Contains(kind, "rate_limit"):
		return explain(model.CodeRateLimited, "wait, or raise the account's rate limit")
	case overflowWords.MatchString(kind + " " + message):
		return explain(model.CodeContextOverflow, "use a model with a larger context, or offer fewer actions")
	case status == http.StatusNotFound || status == http.StatusMethodNotAllowed || isRedirect:
		return explain(model.CodeNotFound, "check --model, --model-api, and --model-url, which usually ends in /v1")
	case strings.Contains(kind, "tool_use_failed"): // Groq
		return explain(model.CodeFailed, "the model wrote a malformed call: if it often does, choose another --model")
	case status == http.StatusOK || status == http.StatusRequestTimeout || status >= 500:
		return explain(model.CodeFailed, "try again, and see the provider's status or log")
	default:
		return explain(model.CodeBadRequest, "check that --model takes tools, and that --model-api suits it")
	}
}
