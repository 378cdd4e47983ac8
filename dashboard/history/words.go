package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/apps"
	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// outcomes are the statuses in which a call ends.
var outcomes = []string{"succeeded", "failed", "unknown", "declined", "denied", "invalid", "withdrawn", "expired", "stale"}

var tones = map[string]ui.Tone{
	"succeeded": ui.Good, "resolved": ui.Good, "failed": ui.Bad, "unknown": ui.Bad,
	"denied": ui.Warn, "invalid": ui.Warn, "refused": ui.Warn, "waiting": ui.Info, "running": ui.Info, "granted": ui.Info, "routine_made": ui.Info,
}

func toneOf(status string) ui.Tone { return cmp.Or(tones[status], ui.Neutral) }

var methods = map[risk.Method]string{risk.Tapped: "with a tap", risk.Typed: "in typed words", risk.Spoken: "in spoken words"}

// eventLabel names a status as something that happened, since "Running" on an old event would mislead.
func eventLabel(status string) string { return cmp.Or(pastLabels[status], sentence(status)) }

var pastLabels = map[string]string{"waiting": "Asked", "refused": "Asked again", "running": "Started", "routine_made": "Scheduled", "routine_deleted": "Revoked"}

// happened says what an event was, in plain words.
func happened(event audit.Event) string {
	switch event.Type {
	case audit.Call:
		return callStep(event)
	case audit.Grant:
		return grantStep(event)
	case audit.Publish:
		return publishStep(event)
	case audit.Override:
		return overrideStep(event)
	case audit.Resolution:
		return "Marked as resolved by " + event.Actor + "."
	case audit.Read:
		if event.Status == "" {
			return "Read a conversation."
		}
		return cmp.Or(appSteps[event.Status], "Exported the audit, with arguments.")
	default:
		return cmp.Or(appSteps[event.Status], sentence(cmp.Or(event.Status, event.Type))+".")
	}
}

var appSteps = map[string]string{
	"created": "Created the app.", "configured": "Changed the settings.", "paused": "Paused the assistant.", "resumed": "Resumed the assistant.",
	"key_rotated": "Replaced a key.", "key_retired": "Stopped a replaced key from working.",
	"member_invited": "Made an invitation.", "invitation_revoked": "Revoked an invitation.", "member_joined": "Joined the app.",
	"member_changed": "Changed a member's rights.", "member_removed": "Removed a member.",
	"user_exported": "Exported a user's data.", "erasure_begun": "Began to erase a user's data.", "user_erased": "Erased a user's data.",
}

var callSteps = map[string]string{
	"waiting": "Asked the user first.", "succeeded": "Done.", "failed": "It did not go through.", "unknown": "It may or may not have happened.",
	"denied": "Not allowed.", "invalid": "Did not run.", "withdrawn": "Withdrawn before it ran.", "expired": "Nobody answered the card in time.",
	"stale": "The action changed before it could run.",
}

func callStep(event audit.Event) string {
	how := methods[event.Method]
	switch {
	case event.Status == "running":
		return startStep(event)
	case event.Status == "waiting" && event.Action == questionAction:
		return "Put a question to the user."
	case event.Status == "succeeded" && event.Action == questionAction:
		return "Answered by " + event.Actor + "."
	case event.Status == "waiting" && event.Reason == string(risk.StepUpRequired):
		return "Asked the user for a step-up."
	case event.Status == "declined":
		return strings.TrimSpace("Declined by "+event.Actor+" "+how) + "."
	case event.Status == "refused":
		return strings.TrimSpace("A yes "+how) + " was not enough, so the card stayed."
	default:
		return callSteps[event.Status]
	}
}

func deliveryOf(delivery *audit.Delivery) string {
	answer := "No answer"
	if delivery.HTTPStatus != 0 {
		answer = fmt.Sprint("HTTP ", delivery.HTTPStatus)
	}
	text := answer + " after " + duration(delivery.Milliseconds)
	if delivery.Attempts > 1 {
		text += " and " + plural(delivery.Attempts, "attempt")
	}
	return text
}

func publishStep(event audit.Event) string {
	var published apps.Published
	if json.Unmarshal(event.Change, &published) != nil {
		return "Published the registry."
	}
	text := fmt.Sprint("Published version ", published.Version)
	if published.Restores != 0 {
		text = fmt.Sprint("Rolled back to version ", published.Restores, ", as version ", published.Version)
	}
	changed := slices.DeleteFunc(published.Changed, func(note registry.Note) bool { return note.Action == "" })
	text += fmt.Sprintf(": %d added, %d changed, %d removed.", len(published.Added), len(changed), len(published.Removed))
	if len(published.Looser) > 0 {
		text += " " + plural(len(published.Looser), "setting") + " got looser."
	}
	return text
}

func overrideStep(event audit.Event) string {
	var values map[registry.Setting]jsontext.Value
	if json.Unmarshal(event.Change, &values) != nil {
		return "Changed an override."
	}
	var steps []string
	for _, setting := range slices.Sorted(maps.Keys(values)) {
		steps = append(steps, settingStep(setting, values[setting]))
	}
	return strings.Join(steps, " ")
}

// settingStep describes one change to a setting, from the value that was sent for it.
func settingStep(setting registry.Setting, sent jsontext.Value) string {
	label := "“" + setting.Label() + "”"
	switch sent.Kind() {
	case jsontext.KindNull:
		return "Reset " + label + " to its published value."
	case jsontext.KindTrue:
		return "Turned " + label + " on."
	case jsontext.KindFalse:
		return "Turned " + label + " off."
	}
	shown := strings.Trim(string(sent), `"`)
	if spec := setting.Spec(); spec != nil && spec.Type == registry.LevelType {
		value, _ := spec.Parse(sent)
		shown = setting.ValueLabel(value)
	}
	return "Set " + label + " to " + shown + "."
}
