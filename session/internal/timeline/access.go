package timeline

import (
	"cmp"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/session/internal/thread"
)

// addAccess gives each reply the access that was last stored for its speaker. It gives the person's own message
// that of its first reply, since a user's export of a shared thread holds only their messages.
func addAccess(moments []Moment, earlier, messages []thread.Message) {
	var (
		ofSpeaker  = map[string]*thread.Access{}
		ofPosition = map[int32]*thread.Access{}
		// speakers holds whose turn each message belongs to. The name is empty unless the thread is shared.
		speakers = map[int32]string{}
		// caller is whose turn the latest reply belongs to, which is also whose turn a task that follows it belongs to.
		caller string
		// latest is the access that was stored last, by anyone.
		latest *thread.Access
	)
	for _, m := range earlier {
		latest = cmp.Or(m.Access, latest)
	}
	for _, m := range messages {
		switch {
		case m.From != nil:
			speakers[m.Position] = m.From.Sub
		case m.Role == thread.HandedTask:
			speakers[m.Position] = caller
		case m.Role == thread.FromModel:
			caller = speakers[m.Scope]
			latest = cmp.Or(m.Access, latest)
			// A reply stores none if it has that of the reply before, whose speaker may be named only in an earlier part.
			continuesEarlier := len(earlier) > 0 && ofSpeaker[caller] == nil && caller != audit.Erased
			if m.Access != nil || continuesEarlier {
				ofSpeaker[caller] = latest
			}
			ofPosition[m.Position] = ofSpeaker[caller]
			if ofPosition[m.Scope] == nil {
				ofPosition[m.Scope] = ofSpeaker[caller]
			}
		}
	}
	for i := range moments {
		moments[i].Access = ofPosition[moments[i].Position]
	}
}
