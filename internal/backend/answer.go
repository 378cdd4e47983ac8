package backend

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/delivery"
	"github.com/sayso-dev/sayso/internal/jsondepth"
)

const (
	maxResultBytes = 8 << 20
	// maxAnswerBytes leaves room for what surrounds the largest result.
	maxAnswerBytes = maxResultBytes + 1<<10
	maxTextBytes   = 2000
)

var errorCode = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

// readAnswer turns a response into an outcome.
func readAnswer(status int, body io.Reader, call Call) Outcome {
	answered := fmt.Sprintf("the backend answered %d", status)
	if call.HTTP != nil {
		// The path is as published, since an argument may be sensitive.
		answered = fmt.Sprintf("%s %s answered %d", call.HTTP.Method, call.HTTP.Path, status)
	}
	switch status / 100 {
	case 2:
		result, undo, err := readResult(body, call)
		if err != nil {
			return unknown(answered + ", but " + err.Error())
		}
		return Outcome{Status: Succeeded, Result: result, Undo: undo}
	case 3:
		return unknown(answered + ", and redirects are not followed: set the app's URL to the final one")
	}

	var code, message, said string
	if call.HTTP != nil {
		code, message, said = readAPIError(status, body, call.UserToken)
	} else {
		code, message = readError(body, call.UserToken)
		said = message
	}
	if said != "" {
		answered += ": " + said
	}
	if status/100 != 4 {
		return unknown(answered)
	}
	outcome := failed(cmp.Or(code, "backend_refused"), cmp.Or(message, "The app's backend refused the call."), answered)
	outcome.explained = code != "" || message != ""
	outcome.forgetful = call.HTTP != nil && !call.HTTP.Reads()
	return outcome
}

func readResult(body io.Reader, call Call) (jsontext.Value, *delivery.Undo, error) {
	content, err := io.ReadAll(body)
	if err != nil {
		return nil, nil, fmt.Errorf("its body broke off: %w", err)
	}
	if len(content) > maxAnswerBytes {
		return nil, nil, fmt.Errorf("its result is over %d MiB: return less", maxResultBytes>>20)
	}
	if call.HTTP != nil {
		result, err := readAPIResult(content, call.UserToken)
		return result, nil, err
	}
	var answer delivery.Success[jsontext.Value]
	if json.Unmarshal(jsondepth.Flatten(content), &answer, jsontext.AllowInvalidUTF8(true)) != nil || answer.Result == nil {
		return nil, nil, errNoResult
	}
	result, ok := scrubbed(answer.Result, call.UserToken)
	if !ok {
		return nil, nil, errNoResult
	}
	undo, _ := scrubbed(answer.Undo, call.UserToken)
	return result, readUndo(undo), nil
}

// scrubbed returns JSON in compact form and without the token. It may overwrite value.
func scrubbed(value jsontext.Value, token string) (result jsontext.Value, ok bool) {
	// Formatting mends invalid UTF-8, and undoes any escapes that would hide the token.
	if value.Format(jsontext.AllowInvalidUTF8(true)) != nil {
		return nil, false
	}
	result = jsontext.Value(redact(string(value), token))
	return result, result.IsValid()
}

var errNoResult = errors.New(`its body is not JSON of the form {"result": ...} with each key once`)

// readError returns what a body of the form {"error": {"code", "message"}} says. Any other body
// is dropped unseen, since error pages tend to hold internals.
func readError(body io.Reader, token string) (code, message string) {
	var answer delivery.Failure
	if json.UnmarshalRead(body, &answer, jsontext.AllowInvalidUTF8(true)) != nil {
		return "", ""
	}
	if text, ok := answer.Error.Code.(string); ok && errorCode.MatchString(redact(text, token)) {
		code = text
	}
	return code, plainText(answer.Error.Message, token)
}

// plainText makes a backend's words fit to store and show: one bounded line, without the token.
func plainText(text, token string) string {
	text = redact(strings.Join(strings.FieldsFunc(text, unicode.IsControl), " "), token)
	if len(text) > maxTextBytes {
		text = text[:maxTextBytes] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// redact removes the token, and its signature wherever that stands alone: the rest can be guessed.
func redact(text, token string) string {
	signature := token[strings.LastIndexByte(token, '.')+1:]
	if signature == "" {
		return text
	}
	return strings.ReplaceAll(strings.ReplaceAll(text, token, "[token]"), signature, "[token]")
}
