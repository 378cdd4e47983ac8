package api

import (
	"context"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/admission"
)

// holdAnswer counts a JSON answer against its reader's limits, since it stays in memory until they have read it.
func holdAnswer(ctx context.Context, out any) error {
	answer, isJSON := out.(interface{ content() any })
	if !isJSON {
		return nil
	}
	var size byteCounter
	_ = json.MarshalWrite(&size, answer.content(), jsontext.AllowInvalidUTF8(true)) // Writing the answer reports any error.
	return admission.Hold(ctx, int(size))
}

func (b *body[T]) content() any { return b.Body }

type byteCounter int

func (c *byteCounter) Write(data []byte) (int, error) {
	*c += byteCounter(len(data))
	return len(data), nil
}
