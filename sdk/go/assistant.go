package sayso

import (
	"strconv"

	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// Level says how far a user or an assistant is trusted, or how much trust an action takes, from 0 to 100.
// Where one is optional, write new(sayso.LevelAdmin).
type Level = risk.Level

// The levels that have names. Any number between them will do too.
const (
	LevelNone   = risk.None
	LevelReader = risk.Reader
	LevelWriter = risk.Writer
	LevelMember = risk.Writer
	LevelAdmin  = risk.Admin
	LevelOwner  = risk.Owner
	LevelSelf   = risk.Self
)

// Assistant is one of an app's assistants. Name is required, and Level is LevelSelf when left out.
// Title, Description, Instructions, GuestInstructions, Model and Actions are optional.
type Assistant = registry.Assistant

// Speakers are the Users, the Roles or Everyone who have one level.
type Speakers = registry.Speakers

func (c Config) setup() registry.Setup {
	setup := registry.Setup{
		Instructions: c.Instructions, Assistants: c.Assistants, Speakers: map[string]Speakers{},
		Memory: c.Memory, Routines: c.RoutineUser != nil,
	}
	for level, speakers := range c.Speakers {
		setup.Speakers[strconv.Itoa(int(level))] = speakers
	}
	return setup
}
