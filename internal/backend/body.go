package backend

import (
	"bytes"
	"errors"
	"sync"
)

// Body is a request body that net/http cannot rewind, and so never sends again by itself.
// It also proves that a call never left: if nothing has read it, the call cannot have had an effect.
type Body struct {
	payload []byte
	unread  *bytes.Reader
	// Whichever of MarkSent and withhold comes first decides whether the call counts as sent.
	decide   sync.Once
	withheld bool
}

// NewBody returns the body of one attempt.
func NewBody(payload []byte) *Body { return &Body{payload: payload, unread: bytes.NewReader(payload)} }

func (b *Body) Read(p []byte) (int, error) {
	b.MarkSent()
	if b.withheld {
		return 0, errors.New("the call was withheld")
	}
	return b.unread.Read(p)
}

// MarkSent notes that the call may have arrived, unless it has been withheld already.
func (b *Body) MarkSent() { b.decide.Do(func() {}) }

// withhold reports whether the call is unsent, and if so keeps it that way. A transport may
// still be at work after it has returned an error.
func (b *Body) withhold() bool {
	b.decide.Do(func() { b.withheld = true })
	return b.withheld
}
