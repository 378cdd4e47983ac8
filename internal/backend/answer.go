package backend

import (
	"errors"
	"io"
	"regexp"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/jsondepth"
)

var errorCode = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

func readResult(content []byte, token string) (jsontext.Value, *delivery.Undo, error) {
	var answer delivery.Success[jsontext.Value]
	if json.Unmarshal(jsondepth.Flatten(content), &answer, jsontext.AllowInvalidUTF8(true)) != nil || answer.Result == nil {
		return nil, nil, errNoResult
	}
	result, ok := Scrub(answer.Result, token)
	if !ok {
		return nil, nil, errNoResult
	}
	undo, _ := Scrub(answer.Undo, token)
	return result, readUndo(undo), nil
}

var errNoResult = errors.New(`its body is not JSON of the form {"result": ...} with each key once`)

// readRefusal returns what a body of the form {"error": {"code", "message"}} says. Any other body
// is dropped unseen, since error pages tend to hold internals.
func readRefusal(body io.Reader, token string) (refusal Refusal) {
	var answer delivery.Failure
	if json.UnmarshalRead(body, &answer, jsontext.AllowInvalidUTF8(true)) != nil {
		return Refusal{}
	}
	if text, ok := answer.Error.Code.(string); ok && errorCode.MatchString(Redact(text, token)) {
		refusal.Code = text
	}
	refusal.Message = PlainText(answer.Error.Message, token)
	refusal.Said = refusal.Message
	return refusal
}
