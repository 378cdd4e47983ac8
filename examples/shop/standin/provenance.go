package standin

import (
	"regexp"

	"github.com/go-json-experiment/json"
)

// provenancePattern reads the request in which Sayso asks whether the person's own words call for a delegated action.
var provenancePattern = regexp.MustCompile(`(?s)^Actions:\n(?:.*\n)?(\d+)\. Email a team\n(?:.*\n)?Message: (".*")$`)

// answerProvenance answers that request, and reports whether the turn was one.
func answerProvenance(t turn) (reply, bool) {
	m := provenancePattern.FindStringSubmatch(t.words)
	var message string
	if len(t.offered) > 0 || m == nil || json.Unmarshal([]byte(m[2]), &message) != nil {
		return reply{}, false
	}
	count := "0"
	if emailPattern.MatchString(withoutMention(message)) {
		count = "1"
	}
	return reply{text: `{"` + m[1] + `":` + count + `}`}, true
}
