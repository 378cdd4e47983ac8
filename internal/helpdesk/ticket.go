package helpdesk

import (
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

const (
	maxReferenceLength = 64
	maxLinkBytes       = 500
)

// A ticket is shown in a message, which clients read as Markdown. These patterns let nothing through that is markup.
var (
	referencePattern = regexp.MustCompile(`^#?[\pL\pN]+([-_./ ]#?[\pL\pN]+)*$`)
	linkPattern      = regexp.MustCompile(`^https?://[\w.:-]+([/?#][\w./?#&=%+:@,;~-]*)?$`)
)

// Ticket is what a help desk answers. Either part may be empty.
type Ticket struct {
	Reference string `json:"reference,omitempty"`
	Link      string `json:"link,omitempty"`
}

// ReadTicket reads a help desk's answer, and leaves out any part that is not fit to show. The help desk has taken the
// request whatever it answered, so no answer is an error.
func ReadTicket(answer jsontext.Value) (ticket Ticket) {
	var members map[string]jsontext.Value
	_ = json.Unmarshal(answer, &members)
	if reference := textOf(members["reference"]); utf8.RuneCountInString(reference) <= maxReferenceLength && referencePattern.MatchString(reference) {
		ticket.Reference = reference
	}
	if link := withSafeEnd(textOf(members["link"])); len(link) <= maxLinkBytes && linkPattern.MatchString(link) {
		ticket.Link = link
	}
	return ticket
}

// withSafeEnd percent-encodes a last character that Markdown would take for the sentence's punctuation, and leave out of the link.
func withSafeEnd(link string) string {
	last := len(link) - 1
	if last < 0 || !strings.ContainsRune("_~.,:;", rune(link[last])) {
		return link
	}
	return fmt.Sprintf("%s%%%02X", link[:last], link[last])
}

// leftOut tells the help desk's developer which parts of their answer the user was not shown, or is empty.
func leftOut(answer jsontext.Value, shown Ticket) string {
	var given struct {
		Reference any `json:"reference"`
		Link      any `json:"link"`
	}
	if json.Unmarshal(answer, &given) != nil {
		return "the answer is no JSON object, so the user was shown no reference"
	}
	var problems []string
	if given.Reference != nil && shown.Reference == "" {
		problems = append(problems, fmt.Sprintf("the reference was left out: give up to %d letters and digits, with one of -_./# or a space between them", maxReferenceLength))
	}
	if given.Link != nil && shown.Link == "" {
		problems = append(problems, fmt.Sprintf("the link was left out: give an HTTP or HTTPS URL of up to %d bytes, percent-encoded", maxLinkBytes))
	}
	return strings.Join(problems, "; ")
}

// textOf reads a string, or a number as it was written, since many help desks number their tickets.
func textOf(value jsontext.Value) (text string) {
	if value.Kind() == '0' {
		return string(value)
	}
	_ = json.Unmarshal(value, &text)
	return text
}
