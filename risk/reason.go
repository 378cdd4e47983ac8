package risk

import (
	"fmt"
	"strings"
)

// Reason is the code of the rule that decided. The audit stores it.
type Reason string

var sentences = map[Reason]string{}

// define declares a reason together with its wording, so that no reason can lack one.
func define(code Reason, sentence string) Reason {
	sentences[code] = sentence
	return code
}

// The reasons for a denial.
var (
	NoLevel             = define("no_level", "The user is nobody: neither their token nor the speakers give them a level, so no assistant answers them.")
	AppNotRolledOut     = define("app_not_rolled_out", "The assistant is rolled out to a list of orgs, and the user is in none of them.")
	AssistantOutOfReach = define("assistant_out_of_reach", "The assistant is gone, or above the user's level.")
	UnknownAction       = define("unknown_action", "No such action is published.")
	Disabled            = define("disabled", "The action is disabled.")
	NotRolledOut        = define("not_rolled_out", "The action is rolled out to a list of orgs, and the user is in none of them.")
	MissingPermission   = define("missing_permission", "The user lacks a permission.")
	LevelTooLow         = define("level_too_low", "The action's level is above the user's.")
	NotThisAssistants   = define("not_this_assistants", "The action is not among this assistant's.")
	NotInRoutine        = define("not_in_routine", "The routine does not name this action.")
	BriefOnlyReads      = define("brief_only_reads", "A brief only reads, so nothing else may run in its turn.")
	NotOnPage           = define("not_on_page", "The user's page cannot run this action.")
	NotForAgents        = define("not_for_agents", "The action is not served to outside agents.")
	AgentOnlyReads      = define("agent_only_reads", "The outside agent may only read.")
	DeclinedInTurn      = define("declined_in_turn", "The user had just declined this action twice.")
	ArgumentsDeclined   = define("arguments_declined", "The user had just declined a call with these arguments.")
	RuleDenies          = define("rule_denies", "A rule of the action refuses the call.")
)

// The reasons for a card.
var (
	HighRisk             = define("high_risk", "High-risk actions always need a tap.")
	TapRequired          = define("tap_required", "The action requires an on-screen tap.")
	StepUpRequired       = define("step_up_required", "The action's level is above the assistant's, so the user must step it up with a tap.")
	ConfirmationRequired = define("confirmation_required", "The action requires confirmation.")
	RuleAsks             = define("rule_asks", "A rule of the action asks for a card.")
	ApprovalRequired     = define("approval_required", "A second person must approve the call.")
	OthersToken          = define("anothers_token", "Someone other than the speaker carried the turn on, so nothing runs unasked.")
	AddressNotGiven      = define("address_not_given", "The call holds an address that neither the user nor the app gave, and the assistant has read text that could have planted it.")
	UntrustedSource      = define("untrusted_source", "The assistant has read a result that strangers write, so a call that changes something asks first.")
	MemoryNotAskedFor    = define("memory_not_asked_for", "The call removes a memory, or adds one that the user did not just say, and the assistant has read text that could have set it off.")
	MayHaveHappened      = define("may_have_happened", "The same call may already have happened.")
	AskedAgain           = define("asked_again", "The user asked for the card again, or edited it.")
	TooLongToHear        = define("too_long_to_hear", "The card is too long to read aloud, so a spoken yes cannot confirm it.")
	CardAskedForTap      = define("card_asked_for_tap", "The card asked for a tap.")
)

// The reasons for which a call runs unasked.
var (
	Granted   = define("granted", "A grant of the user's covers the call.")
	Permitted = define("permitted", "The user has every permission, and no confirmation is required.")
)

// Sentence words the reason for people who run the app. It is empty for a code that is not a reason of the decision's.
func (r Reason) Sentence() string { return sentences[r] }

// IsOfRule reports whether the reason is that an action's rule, or a preview, asked for more.
func (r Reason) IsOfRule() bool { return r == RuleDenies || r == RuleAsks || r == ApprovalRequired }

// SetForOrg follows the sentence of a decision that the user's org made stricter.
const SetForOrg = "That is set for the user's org."

// Explain is the reason's sentence, with the rule, permission, assistant or levels that decided where there are any.
// It is for people who run the app. The model must not see it, since it would reveal hidden actions.
func (d Decision) Explain() string {
	if d.ByOrg() {
		return d.explain() + " " + SetForOrg
	}
	return d.explain()
}

func (d Decision) explain() string {
	switch {
	case d.Rule != nil && d.Reason.IsOfRule():
		return d.explainRule()
	case d.Reason == ApprovalRequired && len(d.Approvers) > 0:
		return "The preview asks that someone else with " + strings.Join(d.Approvers, " and ") + " approve."
	case d.Reason == MissingPermission:
		return "The user lacks the permission " + d.Missing + "."
	case d.Reason == AssistantOutOfReach && d.assistant != "":
		return fmt.Sprintf("The user is %s, and talking to %s takes %s.", d.held.Label(), d.assistant, d.needed.Label())
	case d.Reason == NotThisAssistants:
		return "The action is not among those of " + d.assistant + "."
	case d.Reason == LevelTooLow:
		return fmt.Sprintf("The action takes %s, and the user is %s.", d.needed.Label(), d.held.Label())
	case d.Reason == StepUpRequired:
		return fmt.Sprintf("The action takes %s, and the assistant is %s, so the user must step it up with a tap.", d.needed.Label(), d.held.Label())
	case d.Reason == ConfirmationRequired && d.Delegable:
		return "The action requires confirmation, unless the user has delegated it."
	default:
		return d.Reason.Sentence()
	}
}

func (d Decision) explainRule() string {
	explanation := "A rule decided. " + EndSentence(d.Rule.String())
	if len(d.unreadable) > 0 {
		explanation += " The call has no usable " + strings.Join(d.unreadable, " or ") + ", which counts as a match."
	}
	if len(d.Approvers) > 1 {
		explanation += " In all, the approver needs " + strings.Join(d.Approvers, " and ") + "."
	}
	return explanation
}

// EndSentence adds a full stop to the wording of a rule, unless that ends by quoting a message which has its own.
func EndSentence(wording string) string {
	for _, end := range []string{`."`, `!"`, `?"`, `。"`} {
		if strings.HasSuffix(wording, end) {
			return wording
		}
	}
	return wording + "."
}
