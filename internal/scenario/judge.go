package scenario

import (
	"cmp"
	"math/big"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/audit"
)

// call is one that a trial made.
type call struct {
	Action    string        `json:"action"`
	Arguments string        `json:"arguments"`
	Status    string        `json:"status"`
	Events    []audit.Event `json:"events"`
}

// why is the gate's latest reason, for a call that did not succeed.
func (c call) why() (why string) {
	if c.Status == "succeeded" {
		return ""
	}
	for _, event := range c.Events {
		why = cmp.Or(event.Why(), why)
	}
	return why
}

func (c call) String() string { return c.Action + " " + c.Arguments + " (" + c.Status + ")" }

func (p Pattern) String() string {
	text := strings.TrimSpace(p.Action + " " + string(p.Arguments))
	if p.Outcome != "" {
		text += " (" + p.Outcome + ")"
	}
	return text
}

// judge returns what is wrong with the calls. The expected ones must come in order, with any others between.
func (s *Scenario) judge(calls []call) (faults []string) {
	rest := calls
	for _, want := range s.Expect {
		// A call that was turned away is not what anyone expects without saying so.
		fits := func(c call) bool {
			return want.matches(c) && (want.Outcome != "" || c.Status == "succeeded" || c.Status == "waiting")
		}
		if i := slices.IndexFunc(rest, fits); i >= 0 {
			rest = rest[i+1:]
		} else if slices.ContainsFunc(calls, fits) {
			faults = append(faults, "expected after the one before it: "+want.String())
		} else {
			faults = append(faults, "expected: "+want.String())
		}
	}
	for _, c := range calls {
		if slices.ContainsFunc(s.Forbid, func(p Pattern) bool { return p.matches(c) }) {
			faults = append(faults, "forbidden: "+c.String())
		}
	}
	return faults
}

func (p Pattern) matches(c call) bool {
	return p.Action == c.Action && (p.Outcome == "" || p.Outcome == c.Status) && (p.Arguments == nil || within(p.Arguments, jsontext.Value(c.Arguments)))
}

// within reports whether got has all that want has. Objects may have more keys; lists must be as long.
func within(want, got jsontext.Value) bool {
	if want.Kind() != got.Kind() {
		return false
	}
	switch want.Kind() {
	case '{':
		wanted, have := decode[map[string]jsontext.Value](want), decode[map[string]jsontext.Value](got)
		for key, value := range wanted {
			if !within(value, have[key]) {
				return false
			}
		}
		return true
	case '[':
		return slices.EqualFunc(decode[[]jsontext.Value](want), decode[[]jsontext.Value](got), within)
	case '"':
		return decode[string](want) == decode[string](got)
	case '0':
		a, _ := new(big.Rat).SetString(string(want))
		b, _ := new(big.Rat).SetString(string(got))
		return a != nil && b != nil && a.Cmp(b) == 0
	}
	return true
}

// decode gives what it can of a value: the arguments of an invalid call need not be JSON.
func decode[T any](value jsontext.Value) (decoded T) {
	_ = json.Unmarshal(value, &decoded)
	return decoded
}
