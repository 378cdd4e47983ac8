// Package sentence holds what the server says for itself, with no model involved, in each language.
package sentence

import (
	"cmp"
	"embed"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"github.com/sayso-dev/sayso/internal/locale"
)

// Key names a sentence in the files of the languages.
type Key string

// The sentences. Read languages/en.json for what each says.
const (
	TapNeeded               Key = "tapNeeded"
	AnswerCard              Key = "answerCard"
	NotUnderstood           Key = "notUnderstood"
	CardAnswered            Key = "cardAnswered"
	CardExpired             Key = "cardExpired"
	CardClosed              Key = "cardClosed"
	TooLateToDecline        Key = "tooLateToDecline"
	NoAnswer                Key = "noAnswer"
	WentThrough             Key = "wentThrough"
	EndedWell               Key = "endedWell"
	EndedBadly              Key = "endedBadly"
	EndedUnknown            Key = "endedUnknown"
	EndedUnrun              Key = "endedUnrun"
	NeedsApproval           Key = "needsApproval"
	AwaitsApproval          Key = "awaitsApproval"
	NotApproved             Key = "notApproved"
	ApprovalExpired         Key = "approvalExpired"
	NoFurther               Key = "noFurther"
	InvalidValues           Key = "invalidValues"
	NoSuchAssistant         Key = "noSuchAssistant"
	Denied                  Key = "denied"
	DeniedByRule            Key = "deniedByRule"
	Stale                   Key = "stale"
	NotPossible             Key = "notPossible"
	Unknown                 Key = "unknown"
	MayHaveHappened         Key = "mayHaveHappened"
	Declined                Key = "declined"
	TooManySteps            Key = "tooManySteps"
	Interrupted             Key = "interrupted"
	NoModel                 Key = "noModel"
	OverBudget              Key = "overBudget"
	BudgetReserved          Key = "budgetReserved"
	SpokenConfirm           Key = "spokenConfirm"
	SpokenTap               Key = "spokenTap"
	CannotAnswer            Key = "cannotAnswer"
	Approvers               Key = "approvers"
	Question                Key = "question"
	Delegate                Key = "delegate"
	LeftFree                Key = "leftFree"
	LeftFreeValue           Key = "leftFreeValue"
	HowOften                Key = "howOften"
	HowOftenValue           Key = "howOftenValue"
	TotalValue              Key = "totalValue"
	Until                   Key = "until"
	Only                    Key = "only"
	Matching                Key = "matching"
	AtLeast                 Key = "atLeast"
	AtMost                  Key = "atMost"
	AtMostCharacters        Key = "atMostCharacters"
	LoosePattern            Key = "loosePattern"
	Routine                 Key = "routine"
	When                    Key = "when"
	MayUse                  Key = "mayUse"
	EscalateTitle           Key = "escalateTitle"
	RoutineTitle            Key = "routineTitle"
	DelegateTitle           Key = "delegateTitle"
	RememberTitle           Key = "rememberTitle"
	ForgetTitle             Key = "forgetTitle"
	Escalate                Key = "escalate"
	EscalationSummary       Key = "escalationSummary"
	Escalated               Key = "escalated"
	EscalatedBefore         Key = "escalatedBefore"
	EscalationReference     Key = "escalationReference"
	EscalationLink          Key = "escalationLink"
	EscalationFailed        Key = "escalationFailed"
	EscalationUnknown       Key = "escalationUnknown"
	RoutineEnded            Key = "routineEnded"
	BriefTitle              Key = "briefTitle"
	NotRolledOut            Key = "notRolledOut"
	Paused                  Key = "paused"
	Connect                 Key = "connect"
	ConnectAgain            Key = "connectAgain"
	ConnectFirst            Key = "connectFirst"
	ConnectToApprove        Key = "connectToApprove"
	SpokenConnect           Key = "spokenConnect"
	ConnectFromApp          Key = "connectFromApp"
	AgentNotConnected       Key = "agentNotConnected"
	SpokenBatch             Key = "spokenBatch"
	SpokenChoices           Key = "spokenChoices"
	ApproversWithPermission Key = "approversWithPermission"
	AnyoneWithPermission    Key = "anyoneWithPermission"
	RunHadNoAccess          Key = "runHadNoAccess"
	RunHadNoApp             Key = "runHadNoApp"
	RunHadNoAssistant       Key = "runHadNoAssistant"
	RunWasOff               Key = "runWasOff"
	RunMetLimit             Key = "runMetLimit"
	RunWasCutShort          Key = "runWasCutShort"
	OriginResult            Key = "originResult"
	OriginPage              Key = "originPage"
	OriginFile              Key = "originFile"
	FileUnseen              Key = "fileUnseen"
	OriginMemory            Key = "originMemory"
	OriginOthersWords       Key = "originOthersWords"
	OriginAgent             Key = "originAgent"
	OriginNone              Key = "originNone"
	HiddenReply             Key = "hiddenReply"
	CannotSeeCard           Key = "cannotSeeCard"
	PermissionLost          Key = "permissionLost"
	Forget                  Key = "forget"
)

// There is a file for each language. All but English are model-translated.
//
//go:embed languages/*.json
var sentenceFiles embed.FS

var sentences = sync.OnceValue(func() map[string]map[Key]string {
	files, _ := sentenceFiles.ReadDir("languages")
	languages := map[string]map[Key]string{}
	for _, file := range files {
		var texts map[Key]string
		data, _ := sentenceFiles.ReadFile("languages/" + file.Name())
		if err := json.Unmarshal(data, &texts); err != nil {
			panic(err)
		}
		languages[strings.TrimSuffix(file.Name(), ".json")] = texts
	}
	return languages
})

// In returns the sentence in the language of a locale, or else in English.
func (s Key) In(tag string) string {
	language, _, _ := strings.Cut(locale.Normalize(tag), "-")
	return cmp.Or(sentences()[language][s], sentences()["en"][s])
}

// With fills in the sentence's {1}, {2} and so on.
func (s Key) With(tag string, values ...string) string {
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, "{"+strconv.Itoa(i+1)+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(s.In(tag))
}
