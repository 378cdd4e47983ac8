package audit

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
)

// endOfTime is later than any row, and within what Postgres can store.
var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// ErrCursor refuses a cursor that no page gave.
var ErrCursor = fault.New(fault.Malformed, "cursor_invalid", "This is not a cursor of this list. Use the `next` of the page before, with the same filters, or start again without one.")

// Cursor is a place in a list that runs newest first. The zero value is its start, and follows its end.
type Cursor struct {
	At time.Time
	// ID orders rows that have the same time.
	ID string
}

// ParseCursor reads what String wrote.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{}, nil
	}
	digits, id, _ := strings.Cut(text, "_")
	micros, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || id == "" || micros < 0 || micros > endOfTime.UnixMicro() {
		return Cursor{}, ErrCursor
	}
	return Cursor{time.UnixMicro(micros).UTC(), id}, nil
}

// IsZero reports whether the cursor names no place.
func (c Cursor) IsZero() bool { return c.ID == "" }

// Before is the time below which the list goes on.
func (c Cursor) Before() time.Time {
	if c.IsZero() {
		return endOfTime
	}
	return c.At
}

func (c Cursor) String() string {
	if c.IsZero() {
		return ""
	}
	return fmt.Sprint(c.At.UnixMicro(), "_", c.ID)
}

// Cursor is the place just after the event.
func (e Event) Cursor() Cursor { return cursorAt(e.At, e.ID) }

func cursorAt(at time.Time, id int64) Cursor { return Cursor{at.UTC(), strconv.FormatInt(id, 10)} }
