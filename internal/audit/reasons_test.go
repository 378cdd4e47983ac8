package audit

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// The reasons are read from the source, so that a new one cannot go without words.
func TestEveryReasonHasPlainWords(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"../../risk/decision.go", "../../session/decide.go"} {
		source, err := os.ReadFile(file)
		declared := regexp.MustCompile(`Reason = "(\w+)"`).FindAllStringSubmatch(string(source), -1)
		if err != nil || len(declared) < 10 {
			t.Fatalf("%s declares %d reasons: %v", file, len(declared), err)
		}
		for _, reason := range declared {
			words := Event{Type: Call, Detail: Detail{Reason: reason[1], Provenance: &Provenance{}}}.Why()
			if words == "" || strings.HasPrefix(words, "Reason:") {
				t.Errorf("%s is worded as %q", reason[1], words)
			}
		}
	}
}
