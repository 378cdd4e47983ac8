package risk

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Level says how far a user or an assistant is trusted, or how much trust an action takes, from 0 to 100.
type Level int

// The levels that have names.
const (
	None   Level = 0
	Reader Level = 20
	Writer Level = 40
	Admin  Level = 60
	Owner  Level = 80
	Self   Level = 100
)

// Presets are the named levels, lowest first.
var Presets = []Level{None, Reader, Writer, Admin, Owner, Self}

var presetNames = []string{"None", "Reader", "Writer", "Admin", "Owner", "Self"}

// ParseLevel reads a whole number from 0 to 100, or a preset's name in any letter case. "member" is Writer.
func ParseLevel(text string) (Level, error) {
	if strings.EqualFold(text, "member") {
		return Writer, nil
	}
	if i := slices.IndexFunc(presetNames, func(name string) bool { return strings.EqualFold(name, text) }); i >= 0 {
		return Presets[i], nil
	}
	if number, err := strconv.ParseUint(text, 10, 8); err == nil && Level(number) <= Self {
		return Level(number), nil
	}
	return None, fmt.Errorf("%.40q is not a level: write a whole number from 0 to 100, or none, reader, writer, member, admin, owner or self", text)
}

// UnmarshalJSON reads a number or a name.
func (l *Level) UnmarshalJSON(data []byte) (err error) {
	*l, err = ParseLevel(strings.Trim(string(data), `"`))
	return err
}

// Name is that of the preset at or below the level, with a plus if it is between two: 45 is "Writer+".
func (l Level) Name() string {
	i, exact := slices.BinarySearch(Presets, l)
	if exact {
		return presetNames[i]
	}
	return presetNames[max(i-1, 0)] + "+"
}

// Label writes a level for people who run the app: "Writer+ (45)".
func (l Level) Label() string {
	if l == Nobody {
		return "Nobody"
	}
	return fmt.Sprintf("%s (%d)", l.Name(), l)
}

// Levels are those of a user, and of the assistant that acts for them.
type Levels struct {
	User      Level `json:"user"`
	Assistant Level `json:"assistant"`
}

// Nobody is below every level. It is the level of a user whom neither their token nor the manifest gives one.
const Nobody Level = -1
