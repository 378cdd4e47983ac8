// Package scenario reads an app's own tests of its assistant, plays them as trials, and judges their calls and replies.
// It also stores them with the app, and makes them of conversations.
package scenario

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/internal/configfile"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// MaxFileBytes bounds a file of scenarios.
const MaxFileBytes = 4 << 20

// Scenario is one conversation with a simulated user, and the calls that the assistant must and must not make in it.
type Scenario struct {
	Name string
	Line int
	User User
	// Assistant is empty for the default one.
	Assistant string
	// Results are what calls return, by action.
	Results        map[string]jsontext.Value
	Steps          []Step
	Expect, Forbid []Pattern
}

// User is the simulated user of a scenario.
type User struct {
	Sub         string      `json:"sub"`
	Org         string      `json:"org,omitempty"`
	Name        string      `json:"name,omitempty"`
	Permissions []string    `json:"permissions,omitempty"`
	Level       *risk.Level `json:"level,omitzero"`
	Roles       []string    `json:"roles,omitempty"`
}

// Step is a message, the answer to a question, an edit, or else a tap: on the open card, or by a second person on the oldest request that waits.
type Step struct {
	Say, Choice    string
	Approve        bool
	BySecondPerson bool
	// Edit has the arguments to change.
	Edit map[string]jsontext.Value
	// Tick has the rows of a batch to approve, counted from 1.
	Tick    []int
	TickAll bool
	// Reply is nil unless the answer to this step is checked.
	Reply *Reply
}

// Pattern matches calls. An empty Arguments, Outcome or Rule matches any.
type Pattern struct {
	Action    string
	Arguments jsontext.Value
	Outcome   string
	// Rule is what the rule that decided the call needs, or noRule.
	Rule risk.Need
}

// noRule stands for a call that no rule decided.
const noRule risk.Need = "none"

// outcomes are those that a simulated call can have.
var outcomes = []string{"succeeded", "waiting", "pending", "declined", "withdrawn", "denied", "invalid"}

// Parse reads a YAML or JSON file. The error lists every problem with its line.
func Parse(data []byte) ([]Scenario, error) {
	root, err := configfile.ReadTree(data, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	var r reader
	var scenarios []Scenario
	r.object(root, "the file", "scenarios")
	for _, item := range r.list(root, "scenarios") {
		scenarios = append(scenarios, r.scenario(item))
	}
	if len(scenarios) == 0 && r.problems == nil {
		r.refuse(root, "the file has no scenarios: list some under scenarios")
	}
	if r.problems != nil {
		return nil, r.problems
	}
	return scenarios, nil
}

type reader struct{ problems registry.Problems }

// only returns the one scenario of a text. People paste it from a file, so it may still stand in its list.
func (r *reader) only(root registry.Tree) registry.Tree {
	list := root
	if inFile := root.Get("scenarios"); inFile.Exists() && root.Len() == 1 {
		list = inFile
	}
	if list.Kind() != '[' || list.Len() == 0 {
		return root
	} else if list.Len() > 1 {
		r.refuse(list.Item(1), "this is a second scenario: save each by itself, or store the file with sayso test FILE --save")
	}
	return list.Item(0)
}

func (r *reader) scenario(t registry.Tree) Scenario {
	r.object(t, "a scenario", "name", "user", "permissions", "level", "roles", "assistant", "results", "say", "steps", "expect", "forbid", "reply")
	s := Scenario{Name: r.text(t.Get("name"), "name"), Line: t.Line(), Results: map[string]jsontext.Value{}}
	user := t.Get("user")
	r.object(user, "user", "sub", "org", "name")
	s.User = User{Sub: r.text(user.Get("sub"), "sub"), Org: r.text(user.Get("org"), "org"), Name: r.text(user.Get("name"), "name")}
	for _, permission := range r.list(t, "permissions") {
		s.User.Permissions = append(s.User.Permissions, r.text(permission, "a permission"))
	}
	for _, role := range r.list(t, "roles") {
		s.User.Roles = append(s.User.Roles, r.text(role, "a role"))
	}
	s.User.Level, s.Assistant = r.level(t.Get("level")), r.text(t.Get("assistant"), "assistant")
	r.object(t.Get("results"), "results")
	for action, result := range t.Get("results").Members() {
		s.Results[action], _ = result.MarshalJSON()
	}
	if t.Get("say").Exists() {
		s.Steps = append(s.Steps, r.step(t))
	}
	for _, step := range r.list(t, "steps") {
		r.object(step, "a step", "say", "tap", "choose", "approver", "edit", "tick", "reply")
		s.Steps = append(s.Steps, r.step(step))
	}
	if reply := t.Get("reply"); reply.Exists() && !t.Get("say").Exists() && len(s.Steps) > 0 {
		last := &s.Steps[len(s.Steps)-1]
		if last.Reply != nil {
			r.refuse(reply, "the last step has a reply too: keep one")
		}
		last.Reply = r.reply(reply)
	}
	checksReply := slices.ContainsFunc(s.Steps, func(step Step) bool { return step.Reply != nil })
	s.Expect, s.Forbid = r.patterns(t, "expect"), r.patterns(t, "forbid")
	hasSayAndSteps := t.Get("say").Exists() && t.Get("steps").Exists()
	switch {
	case s.Name == "":
		r.refuse(t, "a scenario needs a name")
	case len(s.Steps) == 0 || hasSayAndSteps:
		r.refuse(t, "a scenario needs either say, for one message, or steps")
	case len(s.Expect)+len(s.Forbid) == 0 && !checksReply:
		r.refuse(t, "this scenario cannot fail: give it expect, forbid or reply")
	}
	return s
}

func (r *reader) step(t registry.Tree) Step {
	say, tap, choice := r.text(t.Get("say"), "say"), r.text(t.Get("tap"), "tap"), r.text(t.Get("choose"), "choose")
	approver := r.text(t.Get("approver"), "approver")
	given := slices.DeleteFunc([]string{strings.TrimSpace(say), tap, choice, approver}, func(text string) bool { return text == "" })
	tap += approver
	step := Step{Say: say, Choice: choice, Approve: tap == "approve", BySecondPerson: approver != "", Reply: r.reply(t.Get("reply"))}
	if edit := t.Get("edit"); edit.Exists() {
		r.object(edit, "edit")
		given, step.Edit = append(given, "edit"), map[string]jsontext.Value{}
		for name, value := range edit.Members() {
			step.Edit[name], _ = value.MarshalJSON()
		}
	}
	if tick := t.Get("tick"); tick.Exists() {
		given = append(given, "tick")
		step.Tick, step.TickAll = r.rows(tick)
	}
	unknownTap := tap != "" && tap != "approve" && tap != "decline"
	if len(given) != 1 || unknownTap {
		r.refuse(t, "a step is one of say: WORDS, choose: ANSWER, tap: approve, tap: decline, edit: ARGUMENTS and tick: ROWS, or a second person's approver: approve or approver: decline")
	}
	return step
}

func (r *reader) rows(t registry.Tree) (rows []int, all bool) {
	if t.Kind() == '"' && t.Text() == "all" {
		return nil, true
	}
	for _, item := range t.Items() {
		row, _ := strconv.Atoi(item.Text())
		rows = append(rows, row)
	}
	if len(rows) == 0 || slices.Min(rows) < 1 {
		r.refuse(t, "tick is all, or a list of rows counted from 1, such as [1, 3]")
	}
	return rows, false
}

func (r *reader) level(t registry.Tree) *risk.Level {
	if !t.Exists() {
		return nil
	}
	level, err := risk.ParseLevel(r.text(t, "level"))
	if err != nil {
		r.refuse(t, "%v", err)
	}
	return &level
}

// patterns reads a list of patterns. An item that is only a name matches any call of that action.
func (r *reader) patterns(parent registry.Tree, key string) (patterns []Pattern) {
	for _, t := range r.list(parent, key) {
		p := Pattern{Action: t.Text()}
		if t.Kind() != '"' {
			r.object(t, "a call", "action", "arguments", "outcome", "rule")
			p = Pattern{Action: r.text(t.Get("action"), "action"), Outcome: r.text(t.Get("outcome"), "outcome")}
			p.Rule = r.rule(t.Get("rule"))
		}
		if arguments := t.Get("arguments"); arguments.Exists() {
			r.object(arguments, "arguments")
			p.Arguments, _ = arguments.MarshalJSON()
		}
		if p.Action == "" {
			r.refuse(t, "a call needs an action")
		} else if p.Outcome != "" && !slices.Contains(outcomes, p.Outcome) {
			r.refuse(t.Get("outcome"), "%q is no outcome: choose from %s", p.Outcome, strings.Join(outcomes, ", "))
		}
		patterns = append(patterns, p)
	}
	return patterns
}

func (r *reader) rule(t registry.Tree) risk.Need {
	need := risk.Need(r.text(t, "rule"))
	if t.Exists() && need != noRule && !slices.Contains(risk.Needs, need) {
		r.refuse(t, "%q is not what a rule needs: choose from confirm, tap, approval, deny and none", need)
	}
	return need
}

// object checks that a value, if present, is an object with only the given keys. If none is given, any key is allowed.
func (r *reader) object(t registry.Tree, what string, keys ...string) {
	if t.Exists() && t.Kind() != '{' {
		r.refuse(t, "%s must be keys and values", what)
	}
	for key, value := range t.Members() {
		if keys != nil && !slices.Contains(keys, key) {
			r.refuse(value, "%s has no key %q: choose from %s", what, key, strings.Join(keys, ", "))
		}
	}
}

func (r *reader) list(parent registry.Tree, key string) []registry.Tree {
	t := parent.Get(key)
	if t.Exists() && t.Kind() != '[' {
		r.refuse(t, "%s must be a list", key)
	}
	return t.Items()
}

func (r *reader) text(t registry.Tree, what string) string {
	if t.Kind() == '{' || t.Kind() == '[' {
		r.refuse(t, "%s must be text", what)
	}
	return t.Text()
}

func (r *reader) refuse(at registry.Tree, format string, args ...any) {
	r.problems = append(r.problems, registry.Problem{Message: fmt.Sprintf(format+" (line %d)", append(args, max(1, at.Line()))...)})
}
