package registry

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/risk"
)

const maxAssistants = 50

var (
	validAssistantName = regexp.MustCompile(`^[a-zA-Z0-9_-]{1,64}$`)
	manifestKeys       = []string{"instructions", "instructionsFile", "assistants", "speakers", "memory", "routines", "actions", "imported"}
	assistantKeys      = []string{
		"name", "title", "description", "level", "instructions", "instructionsFile", "guestInstructions", "guestInstructionsFile", "model", "actions",
	}
)

func (p *parser) setup(root *node, actions []Action) Setup {
	setup := Setup{
		Instructions: p.instructions("", root, "instructions"),
		Memory:       p.flag("", root, "memory"),
		Routines:     p.flag("", root, "routines"),
		Speakers:     p.speakers(root.get("speakers")),
	}
	switch list := root.get("assistants"); {
	case list == nil:
	case list.kind != listNode || len(list.items) == 0 || len(list.items) > maxAssistants:
		// An empty list would turn levels off, and so open every action.
		p.fault("assistants", list.line, "must be a list of 1 to %d assistants: leave the key out to do without levels", maxAssistants)
	default:
		for i, item := range list.items {
			setup.Assistants = append(setup.Assistants, p.assistant(fmt.Sprintf("assistants[%d]", i), item, &setup, actions))
		}
	}
	if setup.HasLevels() && len(setup.Speakers) == 0 {
		p.warnings = append(p.warnings, problemAt("speakers", 0, "names nobody, so only tokens with a level claim get an answer: add {member: {everyone: true}} to let all users in"))
	}
	for i, action := range actions {
		if path := actionPath(i) + ".level"; setup.HasLevels() && action.Level == nil {
			p.warnings = append(p.warnings, problemAt(path, 0, "%s has no level, so only owners (80) may use it", action.Name))
		} else if !setup.HasLevels() && action.Level != nil {
			p.warnings = append(p.warnings, problemAt(path, 0, "the level of %s has no effect until the manifest declares assistants", action.Name))
		}
	}
	return setup
}

func (p *parser) assistant(path string, n *node, before *Setup, actions []Action) Assistant {
	if n.kind != objectNode {
		p.fault(path, n.line, `must be an object with a "name", not %s`, n)
		return Assistant{}
	}
	p.knownKeys(path, n, assistantKeys)
	assistant := Assistant{
		Name: p.text(path, n, "name"), Title: p.text(path, n, "title"), Description: p.text(path, n, "description"),
		Level: p.level(path, n), Model: p.text(path, n, "model"), Actions: p.texts(path, n, "actions"),
		Instructions: p.instructions(path, n, "instructions"), GuestInstructions: p.instructions(path, n, "guestInstructions"),
	}
	if !validAssistantName.MatchString(assistant.Name) {
		p.fault(path+".name", n.line, `must be 1 to 64 ASCII letters, digits, "_" and "-"`)
	} else if slices.ContainsFunc(before.Assistants, func(other Assistant) bool { return strings.EqualFold(other.Name, assistant.Name) }) {
		p.fault(path+".name", n.line, "%q is already the name of an assistant: rename one", assistant.Name)
	}
	if n.get("level") == nil {
		p.warnings = append(p.warnings, problemAt(path+".level", n.line, "%s has no level, so it is 100: only users at 100 may talk to it", assistant.Name))
	}
	published := (&Manifest{Actions: actions}).byName()
	for i, name := range assistant.Actions {
		if !strings.HasPrefix(name, reservedPrefix) && published[name] == nil {
			p.fault(fmt.Sprintf("%s.actions[%d]", path, i), n.get("actions").items[i].line, "%q is not among the manifest's actions", clip(name, 128))
		}
	}
	return assistant
}

func (p *parser) speakers(n *node) map[string]Speakers {
	if n == nil {
		return nil
	}
	if n.kind != objectNode {
		p.fault("speakers", n.line, "must be an object with levels as its keys, not %s", n)
	}
	all := map[string]Speakers{}
	for _, m := range n.members {
		path := joinPath("speakers", m.key)
		level, err := risk.ParseLevel(m.key)
		if err != nil {
			p.fault(path, m.line, "%v", err)
		} else if m.value.kind != objectNode {
			p.fault(path, m.line, `must be an object with "users", "roles" or "everyone", not %s`, m.value)
		}
		p.knownKeys(path, m.value, []string{"users", "roles", "everyone"})
		all[m.key] = Speakers{Users: p.texts(path, m.value, "users"), Roles: p.texts(path, m.value, "roles"), Everyone: p.flag(path, m.value, "everyone")}
		if all[m.key].Everyone && level > risk.Writer {
			p.warnings = append(p.warnings, problemAt(path+".everyone", m.line, "gives everyone %s, which is above member: name users or roles unless that is meant", level.Name()))
		}
	}
	return all
}

func (p *parser) level(path string, object *node) *risk.Level {
	n := object.get("level")
	if n == nil {
		return nil
	}
	level, err := risk.ParseLevel(n.text)
	if err != nil {
		p.fault(joinPath(path, "level"), n.line, "%v", err)
	}
	return &level
}

// texts reads a list of names. A number is taken as its digits, since many apps number their users.
func (p *parser) texts(path string, object *node, key string) []string {
	n := object.get(key)
	if n == nil {
		return nil
	}
	if n.kind != listNode {
		p.fault(joinPath(path, key), n.line, "must be a list, not %s", n)
	}
	texts := []string{}
	for i, item := range n.items {
		isTextOrNumber := item.kind == stringNode || item.kind == numberNode
		if !isTextOrNumber || item.text == "" {
			p.fault(fmt.Sprintf("%s[%d]", joinPath(path, key), i), item.line, "must be a name, not %s", item)
		}
		texts = append(texts, item.text)
	}
	return texts
}

// instructions reads a key's text, or the file that the same key with "File" after it names.
func (p *parser) instructions(path string, object *node, key string) string {
	text, named := p.text(path, object, key), object.get(key+"File")
	if named == nil {
		return text
	}
	path = joinPath(path, key+"File")
	if text != "" {
		p.fault(path, named.line, "cannot stand beside %s: keep one", key)
		return ""
	}
	if p.readFile == nil {
		p.fault(path, named.line, "names a file, which only `sayso publish` can read: publish with that, or put the text in %s", key)
		return ""
	}
	data, err := p.readFile(p.text(path, object, key+"File"))
	if text = strings.TrimSpace(strings.ReplaceAll(string(data), "\r\n", "\n")); err != nil {
		p.fault(path, named.line, "%s cannot be read: %v", named, err)
	} else if text == "" {
		p.fault(path, named.line, "%s is empty: write the instructions in it, or remove the key", named)
	}
	return text
}
