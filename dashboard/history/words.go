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
	"github.com/sayso-dev/sayso/internal/wording"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// outcomes are the statuses in which a call ends.
var outcomes = []string{"succeeded", "failed", "unknown", "declined", "denied", "invalid", "withdrawn", "expired", "stale"}

var tones = map[string]ui.Tone{
	"succeeded": ui.Good, "resolved": ui.Good, "failed": ui.Bad, "unknown": ui.Bad,
	"denied": ui.Warn, "invalid": ui.Warn, "refused": ui.Warn, "waiting": ui.Info, "running": ui.Info, "pending": ui.Info, "granted": ui.Info, "routine_made": ui.Info,
	"agent_connected": ui.Info,
}

func toneOf(status string) ui.Tone { return cmp.Or(tones[status], ui.Neutral) }

// methodPhrases say how a person answered a card, to follow a verb such as "Approved".
var methodPhrases = map[risk.Method]string{risk.Tapped: "with a tap", risk.Typed: "in typed words", risk.Spoken: "in spoken words"}

// eventLabel returns the label of an event's status. It is in the past tense, since "Running" on an old event would
// suggest that the call is still running.
func eventLabel(status string) string { return cmp.Or(pastLabels[status], sentence(status)) }

var pastLabels = map[string]string{"transcript_fetched": "Fetched", "waiting": "Asked", "refused": "Asked again", "running": "Started", "pending": "Accepted", "agent_connected": "Connected", "routine_made": "Scheduled", "routine_deleted": "Revoked"}

// describeEvent says in plain words what an event records.
func describeEvent(event audit.Event) string {
	switch event.Type {
	case audit.Call:
		return describeCall(event)
	case audit.Grant:
		return describeGrant(event)
	case audit.Connection:
		return describeConnection(event)
	case audit.Publish:
		return describePublish(event)
	case audit.Override:
		if event.Org != "" {
			return "For the org alone: " + describeOverride(event)
		}
		return describeOverride(event)
	case audit.Resolution:
		return "Marked as resolved by " + event.Actor + "."
	case audit.Read:
		if event.Status == "" {
			return "Read a conversation."
		}
		return cmp.Or(appSentences[event.Status], "Exported the audit, with arguments.")
	default:
		return describeAppChange(event)
	}
}

var keyNames = map[apps.KeyKind]string{apps.TokenSecret: "token secret", apps.SigningSecret: "signing secret", apps.PublishKey: "publish key"}

// describeAppChange names the settings, the key or the member that changed, where the event has them.
func describeAppChange(event audit.Event) string {
	var subject struct {
		Kind   apps.KeyKind `json:"kind"`
		Name   string       `json:"name"`
		Tokens int64        `json:"tokens"`
		Orgs   []string     `json:"orgs"`
	}
	_ = json.Unmarshal(event.Change, &subject) // Not every event has a subject.
	switch {
	case event.Status == "configured" && event.Edits != nil:
		return describeEdits(event.Edits)
	case event.Connection != "":
		return describeConnection(event)
	case knowledgeSentences[event.Status] != "":
		return fmt.Sprintf(knowledgeSentences[event.Status], event.Reason)
	case event.Status == "rolled_out":
		return "Rolled the assistant out to " + registry.DescribeRollout(subject.Orgs) + "."
	case event.Status == "org_budget_set":
		return english.Sprintf("Gave the org a budget of %d tokens a day.", subject.Tokens)
	case event.Status == "key_rotated":
		return "Replaced the " + keyNames[subject.Kind] + "."
	case event.Status == "key_retired":
		return "Stopped the old " + keyNames[subject.Kind] + " from working."
	case event.Status == "member_changed":
		return "Changed the rights of " + registry.Visible(subject.Name) + "."
	case event.Status == "member_removed":
		return "Removed the member " + registry.Visible(subject.Name) + "."
	default:
		return cmp.Or(appSentences[event.Status], sentence(cmp.Or(event.Status, event.Type))+".")
	}
}

func describeEdits(edits []registry.Edit) string {
	if len(edits) == 0 {
		return "Saved the settings as they were."
	}
	sentences := make([]string, len(edits))
	for i, edit := range edits {
		sentences[i] = cut(ui.DescribeEdit(edit), 300)
	}
	return strings.Join(sentences, " ")
}

var appSentences = map[string]string{
	"created": "Created the app.", "configured": "Changed the settings.", "paused": "Paused the assistant.", "resumed": "Resumed the assistant.",
	"org_paused": "Paused the assistant for the org.", "org_resumed": "Resumed the assistant for the org.", "org_budget_reset": "Took the org's own budget away.",
	"member_invited": "Made an invitation.", "invitation_revoked": "Revoked an invitation.", "member_joined": "Joined the app.",
	"scenario_saved": "Saved a scenario.", "scenario_deleted": "Deleted a scenario.",
	"user_exported": "Exported a user's data.", "erasure_begun": "Began to erase a user's data.", "user_erased": "Erased a user's data.",
	"conversations_searched": "Searched conversations by their words.", "unmet_read": "Read the unmet requests.",
	"transcript_fetched": "The help desk fetched the summary and the transcript.",
}

// knowledgeSentences each have a place for the source's name.
var knowledgeSentences = map[string]string{
	"knowledge_configured": "Changed the settings of the knowledge source %s.", "knowledge_synced": "Changed the pages of the knowledge source %s.",
	"knowledge_removed": "Removed the knowledge source %s.",
}

// connectionSentences each have a place for the connection's name.
var connectionSentences = map[string]string{
	"connection_added": "Added the connection %s.", "connection_changed": "Changed the connection %s.", "connection_deleted": "Deleted the connection %s.",
	"connection_replaced":   "Pointed the connection %s elsewhere, which deleted its credentials.",
	"connection_secret_set": "Set a secret for the connection %s.",
	"connected":             "Connected %s.", "disconnected": "Disconnected %s.", "revoked": "Deleted a credential for %s.",
	"credential_refused": "The user's credential for %s stopped working.", "credential_rotated": "A call replaced the credential for %s.",
}

func describeConnection(event audit.Event) string {
	if event.Holder != "" {
		return "Disconnected " + registry.Visible(event.Holder) + " from " + event.Connection + "."
	}
	return fmt.Sprintf(connectionSentences[event.Status], event.Connection)
}

var callSentences = map[string]string{
	"waiting": "Asked the user first.", "succeeded": "Done.", "failed": "It did not go through.", "unknown": "It may or may not have happened.",
	"denied": "Not allowed.", "invalid": "Did not run.", "withdrawn": "Withdrawn before it ran.", "expired": "Nobody answered the card in time.",
	"stale": "The action changed before it could run.", "pending": "The backend took the call, to report its outcome later.",
}

// describeCall describes an event in which a call reached a status.
func describeCall(event audit.Event) string {
	how := methodPhrases[event.Method]
	switch {
	case event.Status == "running" && event.RequestedBy != "":
		return "Approved by " + event.Actor + ", for " + event.RequestedBy + "."
	case event.Status == "pending" && event.Reason == string(risk.ApprovalRequired):
		return "Confirmed by " + event.Actor + ", and passed to a second person."
	case event.Status == "refused" && event.Reason == "preview_changed":
		return "Not run on the tap of " + event.Actor + "."
	case event.Status == "running":
		return describeStart(event)
	case event.Status == "waiting" && event.Action == questionAction:
		return "Put a question to the user."
	case event.Status == "succeeded" && event.Action == questionAction:
		return "Answered by " + event.Actor + "."
	case event.Status == "waiting" && event.Connection != "":
		return "Asked the user to connect " + event.Connection + "."
	case event.Status == "connected":
		return "The user connected " + event.Connection + ", so the call began again."
	case event.Status == "waiting" && event.Reason == string(risk.StepUpRequired):
		return "Asked the user for a step-up."
	case event.Status == "declined":
		return strings.TrimSpace("Declined by "+event.Actor+" "+how) + "."
	case event.Status == "refused":
		return strings.TrimSpace("A yes "+how) + " was not enough, so the card stayed."
	default:
		return callSentences[event.Status]
	}
}

// describeDelivery says how long a call took, and its HTTP status unless the event's explanation gives that.
func describeDelivery(event audit.Event) string {
	delivery := event.Delivery
	var text string
	switch {
	case delivery.HTTPStatus == 0:
		text = "No answer after "
	case strings.Contains(event.Explanation, fmt.Sprint("answered ", delivery.HTTPStatus)):
		text = "Took "
	default:
		text = fmt.Sprint("HTTP ", delivery.HTTPStatus, " after ")
	}
	text += duration(delivery.Milliseconds)
	if delivery.Attempts > 1 {
		text += " and " + plural(delivery.Attempts, "attempt")
	}
	return text
}

func describePublish(event audit.Event) string {
	var published apps.Published
	if json.Unmarshal(event.Change, &published) != nil {
		return "Published the registry."
	}
	text := fmt.Sprint("Published version ", published.Version)
	if published.Restores != 0 {
		text = fmt.Sprint("Rolled back to version ", published.Restores, ", as version ", published.Version)
	}
	text += ": " + cmp.Or(published.Counts(), "no change") + "."
	if len(published.Looser) > 0 {
		text += " " + plural(len(published.Looser), "setting") + " got looser."
	}
	return text
}

func describeOverride(event audit.Event) string {
	if len(event.Edits) > 0 {
		edit := event.Edits[0]
		if event.Status == "wording_reset" {
			return wording.Key(edit.Key).Label() + ": reset."
		}
		return wording.Key(edit.Key).Label() + ": changed to “" + registry.Visible(strings.Join(wording.Lines(cut(edit.After, 200)), " / ")) + "”."
	}
	if event.Rule != nil {
		verb := map[string]string{"rule_added": "Added", "rule_removed": "Removed"}[event.Status]
		return verb + " a rule: " + risk.EndSentence(registry.Visible(cut(event.Rule.String(), 300)))
	}
	var values map[registry.Setting]jsontext.Value
	if json.Unmarshal(event.Change, &values) != nil {
		return "Changed an override."
	}
	var sentences []string
	for _, setting := range slices.Sorted(maps.Keys(values)) {
		sentences = append(sentences, describeSetting(setting, values[setting], event.Org != ""))
	}
	return strings.Join(sentences, " ")
}

// describeSetting describes one change to a setting, from the value that was sent for it.
func describeSetting(setting registry.Setting, sent jsontext.Value, forOrg bool) string {
	label := "“" + setting.Label() + "”"
	switch sent.Kind() {
	case jsontext.KindBeginArray:
		return "Rolled it out to " + registry.DescribeRollout(registry.Value(sent).Orgs()) + "."
	case jsontext.KindNull:
		if setting == registry.Rollout {
			return "Rolled it out to every org."
		} else if forOrg {
			return "Reset " + label + " to the app's value."
		}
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
