package timeline

import "github.com/sayso-dev/sayso/session/internal/thread"

// addAccess gives each reply the access that was last stored for its speaker. It gives the person's own message
// that of its first reply, since a user's export of a shared thread holds only their messages.
func addAccess(moments []Moment, messages []thread.Message) {
	var (
		ofSpeaker  = map[string]*thread.Access{}
		ofPosition = map[int32]*thread.Access{}
		// speakers holds whose turn each message belongs to. The name is empty unless the thread is shared.
		speakers = map[int32]string{}
		// caller is whose turn the latest reply belongs to, which is also whose turn a task that follows it belongs to.
		caller string
	)
	for _, m := range messages {
		switch {
		case m.From != nil:
			speakers[m.Position] = m.From.Sub
		case m.Role == thread.HandedTask:
			speakers[m.Position] = caller
		case m.Role == thread.FromModel:
			caller = speakers[m.Scope]
			if m.Access != nil {
				ofSpeaker[caller] = m.Access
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
