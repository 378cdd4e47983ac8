package store

import (
	"strconv"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
)

// Cursor is the last row of a page that is ordered by a time and then a key, newest first. The zero Cursor is before the first page.
type Cursor struct {
	At  time.Time
	Key string
}

// ParseCursor reads what String wrote, or the empty string.
func ParseCursor(text string) (Cursor, error) {
	if text == "" {
		return Cursor{}, nil
	}
	digits, key, _ := strings.Cut(text, "-")
	micros, err := strconv.ParseInt(digits, 10, 56)
	if err != nil || key == "" || Text(key) != key {
		return Cursor{}, fault.New(fault.Invalid, "cursor_invalid", "The cursor must be the next value of an earlier page, unchanged.")
	}
	return Cursor{time.UnixMicro(micros), key}, nil
}

func (c Cursor) String() string { return strconv.FormatInt(c.At.UnixMicro(), 10) + "-" + c.Key }

// Before is the time below which the next page lies.
func (c Cursor) Before() time.Time {
	if c.Key == "" {
		return time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)
	}
	return c.At
}
