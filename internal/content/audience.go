package content

import "slices"

// Audience is who may see something. Its zero value is everyone who can open the thread.
type Audience struct {
	// Permissions must all be held at the moment of reading.
	Permissions []string `json:"permissions,omitempty"`
	// Owners must all be the reader. So with two different ones, nobody may see it.
	Owners []string `json:"owners,omitempty"`
}

// Nobody is the audience of what cannot be shown safely. No user has the empty sub.
var Nobody = Audience{Owners: []string{""}}

// Includes reports whether the user with this sub and these permissions is in the audience.
func (a Audience) Includes(sub string, permissions []string) bool {
	lacksOne := slices.ContainsFunc(a.Permissions, func(needed string) bool { return !slices.Contains(permissions, needed) })
	return !lacksOne && !slices.ContainsFunc(a.Owners, func(owner string) bool { return owner != sub })
}

// And returns the audience of something that was made from two things: the people who may see both.
func (a Audience) And(b Audience) Audience {
	return Audience{union(a.Permissions, b.Permissions), union(a.Owners, b.Owners)}
}

// union changes neither of its arguments.
func union(a, b []string) []string {
	if len(a) == 0 {
		return b
	}
	for _, item := range b {
		if !slices.Contains(a, item) {
			a = append(slices.Clip(a), item)
		}
	}
	return a
}
