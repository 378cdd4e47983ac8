package session

import (
	"cmp"
	"embed"
	"strconv"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
)

// sentence is something that the server says for itself, with no model involved.
type sentence string

const (
	sayTapNeeded        sentence = "tapNeeded"
	sayAnswerCard       sentence = "answerCard"
	sayCardAnswered     sentence = "cardAnswered"
	sayCardExpired      sentence = "cardExpired"
	sayCardClosed       sentence = "cardClosed"
	sayDenied           sentence = "denied"
	sayStale            sentence = "stale"
	sayNotPossible      sentence = "notPossible"
	sayUnknown          sentence = "unknown"
	sayMayHaveHappened  sentence = "mayHaveHappened"
	sayDeclined         sentence = "declined"
	sayTooManySteps     sentence = "tooManySteps"
	sayInterrupted      sentence = "interrupted"
	sayNoModel          sentence = "noModel"
	sayOverBudget       sentence = "overBudget"
	saySpokenConfirm    sentence = "spokenConfirm"
	saySpokenTap        sentence = "spokenTap"
	sayCannotAnswer     sentence = "cannotAnswer"
	sayApprovers        sentence = "approvers"
	sayQuestion         sentence = "question"
	sayDelegate         sentence = "delegate"
	sayLeftFree         sentence = "leftFree"
	sayLeftFreeValue    sentence = "leftFreeValue"
	sayHowOften         sentence = "howOften"
	sayHowOftenValue    sentence = "howOftenValue"
	sayTotalValue       sentence = "totalValue"
	sayUntil            sentence = "until"
	sayOnly             sentence = "only"
	sayMatching         sentence = "matching"
	sayAtLeast          sentence = "atLeast"
	sayAtMost           sentence = "atMost"
	sayAtMostCharacters sentence = "atMostCharacters"
	sayLoosePattern     sentence = "loosePattern"
	sayRoutine          sentence = "routine"
	sayWhen             sentence = "when"
	sayMayUse           sentence = "mayUse"
	sayRoutineEnded     sentence = "routineEnded"
	sayBriefTitle       sentence = "briefTitle"
	sayPaused           sentence = "paused"
)

// There is a file for each language. All but English are model-translated.
//
//go:embed sentences/*.json
var sentenceFiles embed.FS

var sentences = sync.OnceValue(func() map[string]map[sentence]string {
	files, _ := sentenceFiles.ReadDir("sentences")
	languages := map[string]map[sentence]string{}
	for _, file := range files {
		var texts map[sentence]string
		data, _ := sentenceFiles.ReadFile("sentences/" + file.Name())
		if err := json.Unmarshal(data, &texts); err != nil {
			panic(err)
		}
		languages[strings.TrimSuffix(file.Name(), ".json")] = texts
	}
	return languages
})

// in returns the sentence in the language of a locale, or else in English.
func (s sentence) in(tag string) string {
	language, _, _ := strings.Cut(locale(tag), "-")
	return cmp.Or(sentences()[language][s], sentences()["en"][s])
}

// with fills in the sentence's {1}, {2} and so on.
func (s sentence) with(tag string, values ...string) string {
	var pairs []string
	for i, value := range values {
		pairs = append(pairs, "{"+strconv.Itoa(i+1)+"}", value)
	}
	return strings.NewReplacer(pairs...).Replace(s.in(tag))
}
