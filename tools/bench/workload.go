package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

// turnKind says what the mock model does with a turn.
type turnKind string

const (
	textTurn turnKind = "text"
	// A toolTurn has one call before its text.
	toolTurn turnKind = "tool"
	// A cardTurn's call is of a high action, so it waits for a tap.
	cardTurn turnKind = "card"
	// A pacedTurn's deltas come deltaGap apart.
	pacedTurn turnKind = "paced"
	// A heldTurn pauses after its first delta, until it is released.
	heldTurn turnKind = "held"
)

// turnKinds are those whose CPU is compared at full speed.
var turnKinds = []turnKind{textTurn, toolTurn}

const (
	instructions = "You help the support staff of a shop."
	calledAction = "find_order"
	cardAction   = "delete_order"
	replyDeltas  = 200
	deltaGap     = 20 * time.Millisecond
	// promptFormat tells the mock model the kind of a turn, how many came before it, and the id to look up.
	promptFormat = "A %s turn, after %d others, about %s"
)

var (
	nouns = []string{"order", "customer", "invoice", "product", "shipment", "coupon", "review", "ticket", "supplier", "payout"}
	verbs = []struct {
		name string
		risk sayso.Tier
	}{{"find", sayso.Low}, {"export", sayso.Low}, {"update", sayso.Medium}, {"archive", sayso.Medium}, {"delete", sayso.High}}
	actionCount = len(nouns) * len(verbs)

	replyWords = makeReplyWords()
	replyText  = strings.Join(replyWords, "")
)

func makeReplyWords() []string {
	sentence := strings.Fields("The parcel left our warehouse on Monday and should reach the customer tomorrow.")
	words := make([]string, replyDeltas)
	for i := range words {
		words[i] = " " + sentence[i%len(sentence)]
	}
	words[0] = sentence[0]
	return words
}

type arguments struct {
	ID      string `json:"id" jsonschema:"The id of the record."`
	Reason  string `json:"reason" jsonschema:"Why this is being done, for the record's history."`
	Related bool   `json:"related" jsonschema:"Whether to include related records."`
}

type result struct {
	Receipt string `json:"receipt"`
}

// receiptFor returns a value that only the action produces, and so proves that it ran. peers/relay.mjs computes the
// same value.
func receiptFor(id string) string { return "receipt-" + id }

// actions are published to Sayso, and their manifest gives the peers their tools. Each needs the permission named by its noun.
func actions() []sayso.Declaration {
	var all []sayso.Declaration
	for _, noun := range nouns {
		for _, verb := range verbs {
			all = append(all, sayso.Backend(sayso.Action{
				Name:        verb.name + "_" + noun,
				Description: fmt.Sprintf("Use this to %s one %s of the shop, when the user has given its id.", verb.name, noun),
				Permissions: []string{noun},
				Risk:        verb.risk,
			}, func(_ context.Context, _ *sayso.Call, args arguments) (result, error) {
				return result{receiptFor(args.ID)}, nil
			}))
		}
	}
	return all
}
