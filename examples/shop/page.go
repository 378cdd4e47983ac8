package shop

import (
	"cmp"
	_ "embed"
	"html/template"
	"log/slog"
	"net/http"
	"slices"
)

const standInNotice = "No model is configured, so a scripted stand-in is answering. " +
	"It knows only a few phrases. Everything else is real."

//go:embed page.html
var pageSource string

var pageTemplate = template.Must(template.New("page").Parse(pageSource))

type page struct {
	SaysoURL  string
	Assistant assistantSettings
	User      user
	Users     []user
	Figures   figures
	Filter    status
	Filters   []status
	Orders    []order
	Emails    []email
}

// assistantSettings are read by static/shop.js.
type assistantSettings struct {
	Notice      string   `json:"notice"`
	Suggestions []string `json:"suggestions"`
	TeamThread  string   `json:"teamThread"`
}

type figures struct {
	Orders, Late    int
	Sales, Refunded cents
}

func (s *Shop) showOrders(w http.ResponseWriter, r *http.Request) {
	filter := cmp.Or(status(r.URL.Query().Get("status")), all)
	if !slices.Contains(filters, filter) {
		http.Error(w, "There is no such status. Leave it out to see all orders.", http.StatusBadRequest)
		return
	}
	p := page{
		SaysoURL:  s.config.SaysoURL,
		Assistant: assistantSettings{Suggestions: append([]string{}, s.config.Suggestions...), TeamThread: teamThread},
		User:      currentUser(r),
		Users:     users,
		Figures:   figuresOf(s.book.list(all)),
		Filter:    filter,
		Filters:   filters,
		Orders:    s.book.list(filter),
		Emails:    s.mail.list(),
	}
	if s.config.StandIn {
		p.Assistant.Notice = standInNotice
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Cache-Control", "no-store")
	if err := pageTemplate.Execute(w, p); err != nil {
		slog.DebugContext(r.Context(), "shop: the page was not sent", "error", err)
	}
}

func figuresOf(orders []order) figures {
	f := figures{Orders: len(orders)}
	for _, o := range orders {
		f.Sales += o.Total
		f.Refunded += o.Refunded
		if o.Status == late {
			f.Late++
		}
	}
	return f
}
