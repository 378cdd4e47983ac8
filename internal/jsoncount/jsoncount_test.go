package jsoncount_test

import (
	"testing"

	"github.com/sayso-dev/sayso/internal/jsoncount"
)

func TestExceeds(t *testing.T) {
	for text, count := range map[string]int{`0`: 1, `[1,2]`: 3, `{"a":[1],"b":2}`: 6, `["a,\"[{:","\\",3]`: 4, `[[]]`: 3} {
		if jsoncount.Exceeds([]byte(text), count) || !jsoncount.Exceeds([]byte(text), count-1) {
			t.Errorf("%s does not count as %d", text, count)
		}
	}
}
