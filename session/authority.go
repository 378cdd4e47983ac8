package session

import (
	"strings"

	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/identity"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// speaker is whose turn it is.
type speaker struct {
	Sub string `json:"sub"`

	// The rest is kept only in a shared thread, where someone else's answer can carry the turn on.
	Name        string      `json:"name,omitempty"`
	Permissions []string    `json:"permissions,omitempty"`
	Roles       []string    `json:"roles,omitempty"`
	Level       *risk.Level `json:"level,omitzero"`
}

func speakerOf(caller Caller, shared bool) speaker {
	user := caller.User
	if !shared {
		return speaker{Sub: user.Sub}
	}
	return speaker{Sub: user.Sub, Name: user.Name, Permissions: user.Permissions, Roles: user.Roles, Level: user.Level}
}

// borrowed reports whether the run has another person's token than the speaker's. Nothing then runs unasked.
func (r *run) borrowed(t *thread) bool { return t.Turn.Speaker.Sub != r.caller.User.Sub }

// speaker returns the user whose authority the turn has.
func (r *run) speaker(t *thread) *identity.User {
	if !r.borrowed(t) {
		return r.caller.User
	}
	s := t.Turn.Speaker
	return &identity.User{Org: r.caller.User.Org, Sub: s.Sub, Name: s.Name, Permissions: s.Permissions, Roles: s.Roles, Level: s.Level}
}

// LevelOf returns a user's level under a revision, or risk.Nobody.
func LevelOf(revision *apps.Revision, user *identity.User) risk.Level {
	return revision.LevelOf(registry.Person{Org: user.Org, Sub: user.Sub, Roles: user.Roles, Level: user.Level})
}

// ActorOf returns a user as the decision knows them, acting through an assistant, or directly if that is nil.
func ActorOf(revision *apps.Revision, user *identity.User, assistant *registry.Assistant) risk.Actor {
	actor := risk.Actor{Permissions: user.Permissions}
	if revision.HasLevels() {
		actor.Levels = &risk.Levels{User: LevelOf(revision, user), Assistant: risk.Self}
		if assistant != nil {
			actor.Levels.Assistant = assistant.Trust()
		}
	}
	return actor
}

func (c Caller) isOwner() bool {
	return c.App.Live.HasLevels() && LevelOf(c.App.Live, c.User) >= risk.Owner
}

// standing is who acts in a turn, under one revision.
type standing struct {
	actor risk.Actor
	// assistant is the innermost. It is nil where there are no levels, and in a direct call.
	assistant *registry.Assistant
	// barred means that an assistant of the turn is gone, or out of the speaker's reach.
	barred bool
}

// authority is who acts, under the live revision and under the session's.
type authority struct{ live, pinned standing }

func (r *run) authorityOf(t *thread, user *identity.User) authority {
	under := func(revision *apps.Revision) standing {
		s := standing{actor: ActorOf(revision, user, nil)}
		if s.actor.Levels == nil || t.Turn.Direct {
			return s
		}
		speaker := LevelOf(revision, r.speaker(t))
		for _, name := range t.assistants() {
			if s.assistant = revision.Assistant(name); s.assistant == nil || !(risk.Levels{User: speaker, Assistant: s.assistant.Trust()}).MayStart() {
				s.barred = true
				break
			}
			s.actor.Levels.Assistant = min(s.actor.Levels.Assistant, s.assistant.Trust())
		}
		return s
	}
	return authority{under(r.caller.App.Live), under(r.pinned)}
}

// speakersAuthority is worked out once for each scope and version of the app, since an offer needs it for every action.
func (r *run) speakersAuthority(t *thread) authority {
	if known := &r.knownAuthority; known.app != r.caller.App || known.scope != t.scope() {
		known.app, known.scope, known.authority = r.caller.App, t.scope(), r.authorityOf(t, r.speaker(t))
	}
	return r.knownAuthority.authority
}

// address works out which assistant an input is for, and refuses a user who may not talk to it.
// Its second error counts only if the input starts a turn of the model's.
func (c Caller) address(in Input) (assistant string, nobody, outOfReach error) {
	live := c.App.Live
	if !live.HasLevels() {
		return "", nil, nil
	}
	level := LevelOf(live, c.User)
	if level == risk.Nobody {
		return "", fault.New(fault.Forbidden, "no_level", "You have no level in this app, so no assistant can answer you. "+
			"The app must name you among its speakers, or put a level in your token."), nil
	}
	chosen := live.Assistant(in.Assistant)
	if len(in.Messages) > 0 {
		if mentioned := mentionIn(in.Messages[len(in.Messages)-1].Text, live.Assistants); mentioned != nil {
			chosen = mentioned
		}
	}
	if chosen == nil {
		return "", nil, fault.New(fault.NotFound, "assistant_not_found", "This app has no assistant of that name. GET /assistants lists them.")
	}
	if !(risk.Levels{User: level, Assistant: chosen.Trust()}).MayStart() {
		return "", nil, fault.New(fault.Forbidden, "level_too_low", "The assistant %s needs the level %s, and yours is %s. Choose another assistant.",
			chosen.Name, chosen.Trust().Name(), level.Name())
	}
	return chosen.Name, nil, nil
}

// mentionIn returns the assistant whose @name a message starts with. Anywhere else, a name may be part of something pasted.
func mentionIn(text string, assistants []registry.Assistant) *registry.Assistant {
	for first := range strings.FieldsSeq(text) {
		for i := range assistants {
			if strings.EqualFold(strings.TrimRight(first, ",:.!?"), "@"+assistants[i].Name) {
				return &assistants[i]
			}
		}
		break
	}
	return nil
}
