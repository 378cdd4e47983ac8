package registry

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/risk"
)

// Setup is all of a manifest but its actions.
type Setup struct {
	Instructions string `json:"instructions,omitempty"`
	// Assistants turn levels on. The first is the default.
	Assistants []Assistant `json:"assistants,omitempty"`
	// Speakers give users levels. Each key is a level, as it was written.
	Speakers map[string]Speakers `json:"speakers,omitempty"`
	// Memory lets assistants remember things for each user.
	Memory bool `json:"memory,omitzero"`
	// Routines lets users schedule work. The backend must answer token requests.
	Routines bool `json:"routines,omitzero"`
}

// Assistant is one of an app's assistants.
type Assistant struct {
	Name        string `json:"name"`
	Title       string `json:"title,omitempty"`
	Description string `json:"description,omitempty"`
	// Level is how much it may do unasked, and the least that a user needs to talk to it. Nil is risk.Self.
	Level        *risk.Level `json:"level,omitzero"`
	Instructions string      `json:"instructions,omitempty"`
	// GuestInstructions are added for everyone below risk.Owner.
	GuestInstructions string `json:"guestInstructions,omitempty"`
	// Model names another model of the app's provider.
	Model string `json:"model,omitempty"`
	// Actions limits it to these. Nil is no limit.
	Actions []string `json:"actions,omitzero"`
}

// Speakers are those who have one level.
type Speakers struct {
	// Users are subs, or org/sub for tokens that have an org.
	Users    []string `json:"users,omitempty"`
	Roles    []string `json:"roles,omitempty"`
	Everyone bool     `json:"everyone,omitzero"`
}

// Person is what a token says of its user.
type Person struct {
	Org, Sub string
	Roles    []string
	Level    *risk.Level
}

// HasLevels reports whether the app declares assistants.
func (s *Setup) HasLevels() bool { return len(s.Assistants) > 0 }

// Assistant returns the one with this name, the default for an empty name, or nil.
func (s *Setup) Assistant(name string) *Assistant {
	for i := range s.Assistants {
		if name == "" || s.Assistants[i].Name == name {
			return &s.Assistants[i]
		}
	}
	return nil
}

// LevelOf returns the highest level that the token or the speakers give a person, or risk.Nobody.
func (s *Setup) LevelOf(person Person) risk.Level {
	highest := *cmp.Or(person.Level, new(risk.Nobody))
	for key, speakers := range s.Speakers {
		if level, err := risk.ParseLevel(key); err == nil && speakers.include(person) {
			highest = max(highest, level)
		}
	}
	return highest
}

func (s Speakers) include(person Person) bool {
	return s.Everyone || slices.ContainsFunc(s.Users, person.is) ||
		slices.ContainsFunc(s.Roles, func(role string) bool { return slices.Contains(person.Roles, role) })
}

// personNamed splits at the first slash, so that a user with no org and the sub "acme/ada" is not acme's ada.
func personNamed(user string) Person {
	if org, sub, hasOrg := strings.Cut(user, "/"); hasOrg {
		return Person{Org: org, Sub: sub}
	}
	return Person{Sub: user}
}

func (p Person) is(user string) bool {
	named := personNamed(user)
	return named.Org == p.Org && named.Sub == p.Sub
}

// Trust is the assistant's level.
func (a *Assistant) Trust() risk.Level { return *cmp.Or(a.Level, new(risk.Self)) }

// Has reports whether the assistant may use an action.
func (a *Assistant) Has(action string) bool { return a.forDecision().Has(action) }

func (a *Assistant) forDecision() risk.Assistant {
	return risk.Assistant{Name: a.Name, Level: a.Trust(), Actions: a.Actions}
}

// Actor describes a user of some level who acts through the named assistants, the innermost last.
// An empty name is the default assistant, and a direct call names none.
func (s *Setup) Actor(permissions []string, level risk.Level, assistants ...string) risk.Actor {
	if !s.HasLevels() {
		return risk.Actor{Permissions: permissions}
	}
	actor := risk.Actor{Permissions: permissions, HasLevels: true, Level: level, SpeakerLevel: level}
	for _, name := range assistants {
		described := risk.Assistant{Name: name, Removed: true}
		if assistant := s.Assistant(name); assistant != nil {
			described = assistant.forDecision()
		}
		actor.Assistants = append(actor.Assistants, described)
	}
	return actor
}

// MayTalkTo reports whether a user of some level may start a turn with the named assistant.
func (s *Setup) MayTalkTo(level risk.Level, assistant string) bool {
	actor := s.Actor(nil, level, assistant)
	_, barred := actor.Barred()
	return !barred
}
