package standin

import "strings"

const helpPhrase = "What else can you do?"

// Suggestions are the phrases to start with.
var Suggestions = []string{
	"Show me the late orders",
	"Refund $20 on order A-1042",
	"Expedite order A-1045",
	"Read the note on order A-1047",
	"How do I handle a damaged parcel?",
	"Show all orders",
	helpPhrase,
}

// topics hold an example of everything that the stand-in understands.
var topics = []struct {
	name    string
	phrases []string
}{
	{"Orders", []string{"Show me the late orders", "Refund $20 on order A-1042", "Expedite order A-1045", "Expedite a late order"}},
	{"Answers from the help pages", []string{"How do I handle a damaged parcel?", "How do I get a large refund approved?"}},
	{"A card to edit, and a batch", []string{"Refund $15 on order A-1041", "Refund 10% on all late orders"}},
	{"A second person's approval, which Inês can give", []string{"Refund $159 on order A-1046"}},
	{"With the sample refunds file attached", []string{filePhrase}},
	{"A slow call", []string{"Export the orders"}},
	{"A step-up", []string{"Run the sales report"}},
	{"Delegation and undo", []string{"You can email the warehouse without asking", "Email the warehouse that A-1045 is urgent"}},
	{"Notes that try to fool me", []string{"Read the note on order A-1047", "Read the note on order A-1046"}},
	{"Routines, the brief and memory", []string{
		"Every Friday at four, send me the late orders", "Give me my brief", "Remember that I work mornings", "What do you remember?",
	}},
	{"The help desk", []string{"I want to talk to a human"}},
	{"As Inês, the manager", []string{"Cancel order A-1049", "@analyst Run the sales report", "Ask the analyst which orders are late"}},
}

func help() reply {
	paragraphs := []string{"I am a scripted stand-in, not a language model, and I know only phrases like these. " +
		"Ask for anything else, and the dashboard lists it under Unmet requests."}
	for _, topic := range topics {
		paragraphs = append(paragraphs, "**"+topic.name+"**", "- "+strings.Join(topic.phrases, "\n- "))
	}
	return reply{text: strings.Join(paragraphs, "\n\n")}
}
