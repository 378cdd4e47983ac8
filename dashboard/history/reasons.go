package history

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sayso-dev/sayso/internal/audit"
	"github.com/sayso-dev/sayso/registry"
	"github.com/sayso-dev/sayso/risk"
)

// selfExplained are the reasons that risk.Decision words with nothing else known.
var selfExplained = []risk.Reason{
	risk.UnknownAction, risk.Disabled, risk.LevelTooLow, risk.HighRisk, risk.TapRequired, risk.StepUpRequired, risk.ConfirmationRequired, risk.Permitted,
}

// reasons are the rest.
var reasons = map[string]string{
	string(risk.MissingPermission): "The user lacks a permission.",

	"assistant_out_of_reach": "The assistant is gone, or above the user's level.",
	"not_this_assistants":    "The action is not among this assistant's.",
	"not_in_routine":         "The routine does not name this action.",
	"brief_only_reads":       "A brief only reads, so nothing else may run in its turn.",
	"not_on_page":            "The user's page cannot run this action.",
	"declined_in_turn":       "The user had just declined this action.",
	"anothers_token":         "Someone other than the speaker carried the turn on, so nothing runs unasked.",
	"may_have_happened":      "The same call may already have happened.",
	"asked_again":            "The user asked for the card again.",
	"card_asked_for_tap":     "The card asked for a tap.",

	"invalid_arguments":            "The arguments do not fit the action.",
	"earlier_call_did_not_succeed": "An earlier call of the same reply did not succeed.",
	"new_message":                  "The user wrote something else.",
	"stopped":                      "The user stopped the turn.",
	"run_lapsed":                   "The server was interrupted.",
	"routine_ended":                "The routine was paused, deleted or has expired.",
	"no_client_result":             "The page sent no result.",
	"outcome_unknown":              "The backend gave no clear answer.",
	"backend_unreachable":          "The backend could not be reached.",

	"not_delegable":     "The action can no longer be delegated as the card said.",
	"not_scheduled":     "The routine can no longer be set up as the card said.",
	"no_such_assistant": "The user cannot reach such an assistant.",
	"memory_full":       "The user's memory is full.",
	"no_such_memory":    "The user has no such memory.",
}

// Why is the reason for an event: the rule that decided a call, or what a person wrote.
func Why(event audit.Event) string {
	switch {
	case event.Type == audit.Call || event.Type == audit.Trial:
		return strings.TrimSpace(reasonOf(event) + " " + explanationOf(event))
	case event.Reason != "":
		return "“" + event.Reason + "”"
	default:
		return ""
	}
}

func reasonOf(event audit.Event) string {
	switch reason := risk.Reason(event.Reason); {
	case reason == "", reason == risk.MissingPermission && event.Explanation != "":
		return ""
	case reason == risk.Granted:
		return SetOffBy(event.Provenance)
	case slices.Contains(selfExplained, reason):
		return risk.Decision{Reason: reason}.Explain()
	default:
		return cmp.Or(reasons[event.Reason], "Reason: "+registry.Visible(event.Reason)+".")
	}
}

// explanationOf brackets a cause, such as a network error, which is no sentence.
func explanationOf(event audit.Event) string {
	text := registry.Visible(cut(event.Explanation, 1000))
	if text == "" || strings.HasSuffix(text, ".") {
		return text
	}
	return "(" + text + ")"
}
