package shop

import (
	"slices"
	"sync"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

// cents is money. It is shown in dollars.
type cents int64

func (c cents) String() string {
	return message.NewPrinter(language.English).Sprintf("$%.2f", c.dollars())
}
func (c cents) dollars() float64 { return float64(c) / 100 }

type status string

const (
	processing status = "processing"
	late       status = "late"
	shipped    status = "shipped"
	delivered  status = "delivered"
	cancelled  status = "cancelled"
	// all is a filter that matches every order. No order has it as its status.
	all status = "all"
)

var filters = []status{all, processing, late, shipped, delivered, cancelled}

type order struct {
	ID, Customer, Items string
	// PaidWith is where a refund goes.
	PaidWith        string
	Status          status
	Due             time.Time
	Total, Refunded cents
	Express         bool
	// Note is the customer's own text, so it can say anything.
	Note string
}

func (o order) refundable() cents { return o.Total - o.Refunded }

func (o order) inWarehouse() bool { return o.Status == processing || o.Status == late }

// orderBook is the shop's database.
type orderBook struct {
	mu     sync.Mutex
	orders []order
}

func (b *orderBook) list(filter status) []order {
	b.mu.Lock()
	defer b.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(b.orders), func(o order) bool { return filter != all && o.Status != filter })
}

// with calls use on one order while holding the lock, so that nothing comes between a check and the change that follows it.
func (b *orderBook) with(id string, use func(*order) error) (order, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	i := slices.IndexFunc(b.orders, func(o order) bool { return o.ID == id })
	if i < 0 {
		return order{}, sayso.Refuse("no_such_order", "There is no order %s.", id)
	}
	err := use(&b.orders[i])
	return b.orders[i], err
}

func (b *orderBook) get(id string) (order, error) {
	return b.with(id, func(*order) error { return nil })
}

func (b *orderBook) expedite(id string) (order, error) {
	return b.with(id, func(o *order) error {
		if !o.inWarehouse() {
			return sayso.Refuse("too_late", "Order %s is %s, so it cannot be expedited.", id, o.Status)
		}
		o.Express = true
		return nil
	})
}
