// Package fault holds the errors that are safe to show to whoever caused them.
package fault

import (
	"errors"
	"fmt"
)

// Kind sorts faults by what the caller should do about them.
type Kind int

// The kinds of fault.
const (
	Malformed Kind = iota + 1
	Unauthenticated
	Forbidden
	NotFound
	Conflict
	TooLarge
	Invalid
	RateLimited
	Unavailable
)

// Error is a refusal with a stable code, and a detail that names the cause and the fix.
type Error struct {
	Kind   Kind
	Code   string
	Detail string
}

// New makes an Error, formatting its detail as fmt.Sprintf does.
func New(kind Kind, code, format string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Detail: fmt.Sprintf(format, args...)}
}

// Or returns the fault that err holds, or otherwise if it holds none.
func Or(err error, otherwise *Error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return otherwise
}

func (e *Error) Error() string { return e.Detail }
