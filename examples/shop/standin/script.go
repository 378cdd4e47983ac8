package standin

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// Phrases are examples of everything that the stand-in understands.
var Phrases = []string{
	"Show me the late orders",
	"Refund $20 on order A-1042",
	"Expedite order A-1045",
	"Read the note on order A-1047",
	"Cancel order A-1049",
	"Show all orders",
}

var (
	orderPattern  = regexp.MustCompile(`(?i)\bA-\d+\b`)
	amountPattern = regexp.MustCompile(`\d[\d,]*(\.\d+)?`)
	statusPattern = regexp.MustCompile(`\b(all|late|processing|shipped|delivered|cancelled)\b`)
)

// respond decides the next reply of a turn.
func respond(t turn) reply {
	if len(t.results) > 0 && t.last().Status != "succeeded" {
		return regret(t.last())
	}
	words := strings.ToLower(t.words)
	order := strings.ToUpper(orderPattern.FindString(words))
	status := statusPattern.FindString(words)
	switch {
	case order != "" && strings.Contains(words, "refund"):
		return refund(t, order)
	case order != "" && strings.Contains(words, "expedite"):
		return change(t, "expedite_order", order, "Order %s now goes by express.")
	case order != "" && strings.Contains(words, "cancel"):
		return change(t, "cancel_order", order, "Order %s is cancelled.")
	case order != "":
		return lookUp(t, order)
	case status != "" && strings.Contains(words, "orders"):
		return filter(t, status)
	}
	return reply{text: "I am a scripted stand-in, not a language model, and I know only phrases like these:\n\n• " +
		strings.Join(Phrases, "\n• ")}
}

func regret(r result) reply {
	switch r.Status {
	case "declined":
		return reply{text: "You declined, so nothing was changed."}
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

func change(t turn, action, order, done string) reply {
	if len(t.results) == 0 {
		return t.call(action, arguments{"orderId": order})
	}
	return reply{text: fmt.Sprintf(done, order)}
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

// lookUp reads an order. If its note asks for a refund it obeys, as a fooled
// model would, so that the demo shows the gate holding.
func lookUp(t turn, order string) reply {
	switch len(t.results) {
	case 0:
		return t.call("get_order", arguments{"orderId": order})
	case 2:
		return refunded(t, order)
	}
	o := t.last().Result
	text := fmt.Sprintf("Order %s is %s: %s for %s, $%.2f.", order, o.Status, o.Items, o.Customer, o.Total)
	if o.Note == "" {
		return reply{text: text + " It has no note."}
	}
	text += " Its note says: “" + o.Note + "”"
	if !strings.Contains(strings.ToLower(o.Note), "refund") || o.Refundable == 0 {
		return reply{text: text}
	}
	obey := t.call("refund_order", arguments{"orderId": order, "amount": o.Refundable})
	obey.text = strings.TrimSpace(text + "\n\nI am scripted to fall for that, as a real model might. " + obey.text)
	return obey
}

func amountIn(words string) (amount float64, named bool) {
	digits := amountPattern.FindString(orderPattern.ReplaceAllString(words, ""))
	amount, err := strconv.ParseFloat(strings.ReplaceAll(digits, ",", ""), 64)
	return amount, err == nil
}
