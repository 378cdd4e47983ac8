// Package panics keeps a bug in one goroutine from ending the process, and every app's work with it.
// net/http does this for handlers, and River for jobs. Any other goroutine that reads outside input uses Catch.
package panics

import (
	"fmt"
	"runtime/debug"
)

// Error is a panic that was caught. Its text holds the stack, so it is for logs only.
type Error struct {
	value any
	stack []byte
}

func (e *Error) Error() string { return fmt.Sprintf("panic: %v\n%s", e.value, e.stack) }

// Catch calls work, and returns a panic in it as an *Error.
func Catch(work func() error) (err error) {
	defer func() {
		if value := recover(); value != nil {
			err = &Error{value, debug.Stack()}
		}
	}()
	return work()
}
