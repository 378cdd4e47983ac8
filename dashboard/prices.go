package dashboard

import (
	"math"
	"strconv"

	"github.com/a-h/templ"

	"github.com/sayso-dev/sayso/dashboard/ui"
	"github.com/sayso-dev/sayso/internal/cost"
)

func showPrices(r *ui.Request) error { return pricesPage(r, nil) }

func pricesPage(r *ui.Request, refusal error) error {
	prices, err := cost.Prices(r.Context(), r.DB)
	if err != nil {
		return err
	}
	unpriced, err := cost.Unpriced(r.Context(), r.DB, r.Now())
	if err != nil {
		return err
	}
	return show(r, "Prices", refusal, func(problem string) templ.Component { return pricePanels(r, prices, unpriced, problem) })
}

func setPrice(r *ui.Request) error {
	price := cost.Price{Model: field(r, "model"), Since: field(r, "since"), Currency: field(r, "currency"), Input: decimal(r, "input")}
	if field(r, "output") != "" {
		price.Output = new(decimal(r, "output"))
	}
	if field(r, "cached") != "" {
		price.Cached = new(decimal(r, "cached"))
	}
	if field(r, "cacheWritten") != "" {
		price.CacheWritten = new(decimal(r, "cacheWritten"))
	}
	if err := cost.SetPrice(r.Context(), r.DB, price, r.Actor.Name, r.Now()); err != nil {
		return pricesPage(r, err)
	}
	return r.Done("The price is saved.", "/prices")
}

func removePrice(r *ui.Request) error {
	since, err := cost.ParseMonth(field(r, "since"), r.Now())
	if err == nil {
		err = cost.RemovePrice(r.Context(), r.DB, field(r, "model"), since)
	}
	if err != nil {
		return pricesPage(r, err)
	}
	return r.Done("The price is removed.", "/prices")
}

// decimal reads a number. For any other text it returns NaN, which no price can be.
func decimal(r *ui.Request, name string) float64 {
	number, err := strconv.ParseFloat(field(r, name), 64)
	if err != nil {
		return math.NaN()
	}
	return number
}

func rateText(rate float64) string { return strconv.FormatFloat(rate, 'f', -1, 64) }

func currencyOf(prices []cost.Price) string {
	if len(prices) == 0 {
		return "USD"
	}
	return prices[0].Currency
}
