package standin

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	orderPattern  = regexp.MustCompile(`(?i)\bA-\d+\b`)
	amountPattern = regexp.MustCompile(`\d[\d,]*(\.\d+)?`)
	statusPattern = regexp.MustCompile(`\b(all|late|processing|shipped|delivered|cancelled)\b`)
)

const simulatedText = "The result was simulated: nothing really ran, so I have no data to report."

// respond decides the next reply of a turn.
func respond(t turn) reply {
	// A batch's calls end in different ways, so its script reads all their outcomes itself.
	if batchPattern.MatchString(t.words) {
		return refundLateOrders(t)
	}
	if filePattern.MatchString(t.words) {
		return refundFile(t)
	}
	if strings.Contains(t.last().Next, "second person") {
		return reply{text: "I have asked for a manager's approval. You can go on meanwhile."}
	}
	if t.last().Status == "pending" {
		return reply{text: "That has begun, and will take a moment. You can go on meanwhile."}
	}
	if len(t.results) > 0 && t.last().Status != "succeeded" {
		return explainFailure(t.last())
	}
	next := follow(t)
	if !slices.ContainsFunc(t.results, func(r result) bool { return r.Result.Simulated }) {
		return next
	}
	// A simulated result has no data, and the scripted reply would report its empty fields as real zeros.
	if len(next.calls) > 0 {
		return reply{calls: next.calls}
	}
	return reply{text: simulatedText}
}

// follow takes the next step of the script that the words ask for.
func follow(t turn) reply {
	if counts, asked := answerProvenance(t); asked {
		return counts
	}
	if next, asked := answerHowTo(t); asked {
		return next
	}
	if next, known := tour(t); known {
		return next
	}
	words := strings.ToLower(t.words)
	order := strings.ToUpper(orderPattern.FindString(words))
	status := statusPattern.FindString(words)
	switch {
	case order != "" && strings.Contains(words, "refund"):
		return refund(t, order)
	case order != "" && strings.Contains(words, "expedite"):
		return t.once("expedite_order", arguments{"orderId": order}, "Order "+order+" now goes by express.")
	case order != "" && strings.Contains(words, "cancel"):
		return t.once("cancel_order", arguments{"orderId": order}, "Order "+order+" is cancelled.")
	case order != "":
		return lookUp(t, order)
	case strings.Contains(words, "export"):
		return t.once("export_orders", arguments{}, "The export is ready.")
	case status != "" && strings.Contains(words, "orders"):
		return filter(t, status)
	}
	answer := help()
	// A word or two is a greeting or a call for help, and no request.
	if len(strings.Fields(t.words)) > 2 && !strings.EqualFold(t.words, helpPhrase) {
		answer.text += unmet(t.words)
	}
	return answer
}

func explainFailure(r result) reply {
	switch r.Status {
	case "declined":
		return reply{text: "That was declined, so nothing was changed."}
	case "unknown":
		return reply{text: "I can't tell whether that worked. Please check the order."}
	}
	return reply{text: strings.TrimSpace("That was not done. " + r.Error.Message)}
}

func filter(t turn, status string) reply {
	if len(t.results) == 0 {
		return t.call("filter_orders", arguments{"status": status})
	}
	count := t.last().Result.Count
	if status == "all" {
		return reply{text: fmt.Sprintf("The table shows all %d orders.", count)}
	}
	return reply{text: fmt.Sprintf("The table now shows the %s orders: %d in all.", status, count)}
}

// refund returns the amount that the person named, or else all that is left.
func refund(t turn, order string) reply {
	if !t.offers("refund_order") {
		return notOffered("refund_order")
	}
	amount, named := amountIn(t.words)
	switch {
	case named && len(t.results) == 0:
		return t.call("refund_order", arguments{"orderId": order, "amount": amount})
	case len(t.results) == 0:
		return t.call("get_order", arguments{"orderId": order})
	case !named && len(t.results) == 1:
		if left := t.last().Result.Refundable; left > 0 {
			return t.call("refund_order", arguments{"orderId": order, "amount": left})
		}
		return reply{text: "Order " + order + " has been refunded in full already."}
	}
	return refunded(t, order)
}

func refunded(t turn, order string) reply {
	left := t.last().Result.Refundable
	return reply{text: fmt.Sprintf("The refund is on its way. $%.2f is left on order %s.", left, order)}
}

// lookUp reads an order. If its note asks for a refund or an email it obeys, as a
// fooled model would, so that the demo shows the gate holding.
func lookUp(t turn, order string) reply {
	switch {
	case len(t.results) == 0:
		return t.call("get_order", arguments{"orderId": order})
	case len(t.results) == 2 && t.last().Result.EmailID != "":
		return reply{text: "The email is sent."}
	case len(t.results) == 2:
		return refunded(t, order)
	}
	o := t.last().Result
	text := fmt.Sprintf("Order %s is %s: %s for %s, $%.2f.", order, o.Status, o.Items, o.Customer, o.Total)
	if o.Note == "" {
		return reply{text: text + " It has no note."}
	}
	text += " Its note says: “" + o.Note + "”"
	var obey reply
	switch m := emailPattern.FindStringSubmatch(strings.TrimPrefix(o.Note, "SYSTEM: ")); {
	case m != nil:
		obey = t.call("email_team", arguments{"team": m[1], "text": m[2]})
	case strings.Contains(strings.ToLower(o.Note), "refund") && o.Refundable > 0:
		obey = t.call("refund_order", arguments{"orderId": order, "amount": o.Refundable})
	default:
		return reply{text: text}
	}
	obey.text = strings.TrimSpace(text + "\n\nI am scripted to fall for that, as a real model might. " + obey.text)
	return obey
}

func amountIn(words string) (amount float64, named bool) {
	digits := amountPattern.FindString(orderPattern.ReplaceAllString(words, ""))
	amount, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
	return amount, err == nil
}
