package actions

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// reset is the value that a Reset button sends.
const reset registry.Value = "reset"

var errUnseen = fault.New(fault.Malformed, "form_invalid", "The form does not say which state of the registry you saw. Reload the page, and try again.")

// request is what the form of one control sends.
type request struct {
	action  string
	setting registry.Setting
	value   registry.Value
	reason  string
}

// refusal is a change that was not made, kept so that it can be made again with nothing retyped.
type refusal struct {
	request
	fault  *fault.Error
	unseen registry.Problems
}

func (f *refusal) concerns(action string) bool { return f != nil && f.action == action }
func (f *refusal) needsReason() bool           { return f.fault.Code == "reason_required" }

func (f *refusal) httpStatus() int {
	if f == nil {
		return 0
	}
	return f.fault.Kind.Status()
}

func override(r *ui.Request, show showActions) error {
	form := r.PostForm
	// An unticked box sends nothing.
	asked := request{form.Get("action"), registry.Setting(form.Get("setting")), cmp.Or(registry.Value(form.Get("value")), off), form.Get("reason")}
	if level, err := risk.ParseLevel(string(asked.value)); err == nil {
		asked.value = levelValue(level)
	}
	seen := number(form.Get("revision"))
	if seen < 1 {
		return errUnseen
	}
	// Going back to the published value leaves no override to outlive the next publish.
	if entry := r.App.Live.Action(asked.action); entry != nil && asked.value == asked.setting.In(entry.Policy().Settings) {
		asked.value = reset
	}
	value := jsontext.Value("null")
	if asked.value != reset {
		value = store.Document(registry.Value(store.Text(string(asked.value))))
	}
	_, err := r.Apps.Override(r.Context(), r.App.ID, registry.Change{
		Action: asked.action, Values: map[registry.Setting]jsontext.Value{asked.setting: value}, By: r.Actor.Name, Reason: asked.reason, Seen: seen,
	})
	if err == nil {
		return r.Done(asked.done(), r.URL.RequestURI())
	}
	known, ok := errors.AsType[*fault.Error](err)
	if !ok {
		return err
	}
	unseen, _ := errors.AsType[registry.Problems](err)
	return show(r, &refusal{asked, known, unseen})
}

func (q request) done() string {
	if q.value == reset {
		return fmt.Sprintf("%s: “%s” is back to its published value.", q.action, settingLabels[q.setting])
	}
	return fmt.Sprintf("%s: “%s” is now %s.", q.action, settingLabels[q.setting], valueLabel(q.value))
}

// command words the request for the button that sends it again.
func (q request) command() string {
	if q.value == reset {
		return fmt.Sprintf("Reset “%s”", settingLabels[q.setting])
	}
	return fmt.Sprintf("Set “%s” to %s", settingLabels[q.setting], valueLabel(q.value))
}
