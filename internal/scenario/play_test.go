package scenario

import (
	"strings"
	"testing"
)

func TestATranscriptSaysWhyACallWasDenied(t *testing.T) {
	t.Parallel()
	played := decode[thread]([]byte(`{"moments":[{"calls":[{"action":"wipe","arguments":"{}","status":"denied","events":[
		{"type":"call","reason":"missing_permission","explanation":"The user lacks the permission all.wipe."}]}]}]}`))
	if got := strings.Join(played.transcript(), "\n"); got != "| call   wipe {} (denied)\n|        The user lacks the permission all.wipe." {
		t.Error(got)
	}
}
