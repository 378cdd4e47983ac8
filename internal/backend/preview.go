package backend

import (
	"context"
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const maxPreviewBytes = 16 << 10

// Preview is what a backend says that a call would do.
type Preview struct {
	Summary string `json:"summary,omitempty"`
	Fields  Fields `json:"fields,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// Fields are a preview's lines. A backend may write them as a list, or as an object of names and values.
type Fields []Field

// Field is one line of a preview.
type Field struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// UnmarshalJSONFrom keeps the backend's order, and shows a value that is not a string as its JSON.
func (f *Fields) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	type rawField struct {
		Name  string         `json:"name"`
		Value jsontext.Value `json:"value"`
	}
	var raw []rawField
	if in.PeekKind() != '{' {
		if err := json.UnmarshalDecode(in, &raw); err != nil {
			return err
		}
	} else {
		_, err := in.ReadToken()
		for err == nil && in.PeekKind() != '}' {
			var field rawField
			err = errors.Join(json.UnmarshalDecode(in, &field.Name), json.UnmarshalDecode(in, &field.Value))
			raw = append(raw, field)
		}
		if _, closing := in.ReadToken(); err != nil || closing != nil {
			return errors.Join(err, closing)
		}
	}
	for _, field := range raw {
		text := string(field.Value)
		if field.Value.Kind() == '"' {
			_ = json.Unmarshal(field.Value, &text)
		}
		*f = append(*f, Field{field.Name, text})
	}
	return nil
}

// ReadPreview reads the result of RequestPreview.
func ReadPreview(result jsontext.Value) (preview Preview, err error) {
	if len(result) > maxPreviewBytes || result.Kind() != '{' {
		return preview, errors.New("it must be an object of 16 KiB at most")
	}
	err = json.Unmarshal(result, &preview)
	return preview, err
}

// RequestPreview asks what a call would do. It changes nothing, so it is tried again like an
// idempotent call, and its outcome is never Unknown.
func RequestPreview(ctx context.Context, client *http.Client, target Target, call Call) Outcome {
	call.kind, call.Idempotent = previewMessage, true
	outcome := Deliver(ctx, client, target, call)
	if outcome.Status == Failed {
		return outcome
	}
	if outcome.Status == Succeeded {
		_, err := ReadPreview(outcome.Result)
		if err == nil {
			return outcome
		}
		outcome.Cause = "the preview is not {summary, fields, warning}: " + plainText(err.Error(), call.UserToken)
	}
	outcome.Status, outcome.Result = Failed, nil
	outcome.Code, outcome.Message = "preview_failed", "The app's backend could not say what this would do, so nothing was done."
	return outcome
}
