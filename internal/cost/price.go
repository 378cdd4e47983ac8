package cost

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sayso-dev/sayso/internal/fault"
	"github.com/sayso-dev/sayso/internal/store"
)

const (
	maxModelBytes = 200
	maxRate       = 1e9
)

// Price is what a model costs: for a million tokens or characters, or for a minute of audio.
type Price struct {
	Model    string  `json:"model"`
	Since    string  `json:"since,omitempty" doc:"The first month that it holds for, such as 2027-01. Default: this one. A model's earliest price also holds for all months before."`
	Currency string  `json:"currency" doc:"Such as USD. All prices have the same one."`
	Input    float64 `json:"input"`
	// Cached and CacheWritten are nil to mean the same as Input.
	Cached       *float64  `json:"cached,omitzero" doc:"For input that was read from the provider's cache. Default: as input."`
	CacheWritten *float64  `json:"cacheWritten,omitzero" doc:"For input that was written to it. Default: as input."`
	Output       *float64  `json:"output,omitzero" doc:"Required for a model that has lately written output. Default: 0."`
	SetBy        string    `json:"setBy,omitempty" readOnly:"true"`
	SetAt        time.Time `json:"setAt,omitzero" readOnly:"true"`
}

var (
	currencyCode     = regexp.MustCompile(`^[A-Z]{3}$`)
	errOtherCurrency = fault.New(fault.Conflict, "currency_differs", "Costs are added up, so all prices need the same currency. Convert this one, or remove the others first.")
)

// SetPrice adds a price, or replaces the model's price for the same month.
func SetPrice(ctx context.Context, db *store.DB, price Price, by string, now time.Time) error {
	since, err := ParseMonth(price.Since, now)
	if err != nil {
		return err
	}
	row := store.PricePutParams{
		Model: strings.TrimSpace(price.Model), Since: since.Time, Currency: strings.ToUpper(price.Currency), SetBy: by, SetAt: now,
		Input: price.Input, Cached: *cmp.Or(price.Cached, &price.Input), CacheWritten: *cmp.Or(price.CacheWritten, &price.Input), Output: *cmp.Or(price.Output, new(0.0)),
	}
	isRate := func(rate float64) bool { return rate >= 0 && rate <= maxRate }
	switch {
	case row.Model == "" || len(row.Model) > maxModelBytes || row.Model != store.Text(row.Model):
		return fault.New(fault.Invalid, "model_invalid", "Name the model as it is set in Sayso, in up to %d bytes.", maxModelBytes)
	case !currencyCode.MatchString(row.Currency):
		return fault.New(fault.Invalid, "currency_invalid", "Give the currency as its three letters, such as USD.")
	case slices.ContainsFunc([]float64{row.Input, row.Cached, row.CacheWritten, row.Output}, func(rate float64) bool { return !isRate(rate) }):
		return fault.New(fault.Invalid, "price_invalid", "A price is a number from 0 to a billion, such as 1.25.")
	}
	if price.Output == nil {
		if err := checkHasNoOutput(ctx, db, row.Model, now); err != nil {
			return err
		}
	}
	return db.Pipeline(ctx,
		func(q *store.Queries) error { return q.PriceLockAll(ctx) },
		store.NewWrite((*store.Queries).PricePut, row).OrElse(errOtherCurrency)(ctx))
}

// checkHasNoOutput keeps a forgotten price from making the dearest tokens free.
func checkHasNoOutput(ctx context.Context, db *store.DB, model string, now time.Time) error {
	used, err := modelsInUse(ctx, db, now)
	if slices.ContainsFunc(used, func(row store.CostListModelsRow) bool { return row.Model == model && row.HasOutput }) {
		return fault.New(fault.Invalid, "price_invalid", "This model writes output too. Give its price, or 0 if it is free.")
	}
	return err
}

func modelsInUse(ctx context.Context, db *store.DB, now time.Time) ([]store.CostListModelsRow, error) {
	return db.CostListModels(ctx, MonthOf(now).Plus(-1).Time)
}

// RemovePrice removes a model's price that begins in a month.
func RemovePrice(ctx context.Context, db *store.DB, model string, since Month) error {
	removed, err := db.PriceDelete(ctx, store.PriceDeleteParams{Model: store.Text(model), Since: since.Time})
	if err == nil && removed == 0 {
		return fault.New(fault.NotFound, "price_not_found", "This model has no price that begins in %s.", since)
	}
	return err
}

// Prices lists them all, by model and then by month.
func Prices(ctx context.Context, db *store.DB) ([]Price, error) {
	rows, err := db.PriceList(ctx)
	prices := make([]Price, len(rows))
	for i, row := range rows {
		prices[i] = Price{
			Model: row.Model, Since: MonthOf(row.Since).String(), Currency: row.Currency, SetBy: row.SetBy, SetAt: row.SetAt.UTC(),
			Input: row.Input, Cached: &row.Cached, CacheWritten: &row.CacheWritten, Output: &row.Output,
		}
	}
	return prices, err
}

// Unpriced lists the models that any app has used in this month or the last, and that have no price.
func Unpriced(ctx context.Context, db *store.DB, now time.Time) ([]store.CostListModelsRow, error) {
	rates, err := ratesOf(ctx, db, MonthOf(now))
	if err != nil {
		return nil, err
	}
	used, err := modelsInUse(ctx, db, now)
	return slices.DeleteFunc(used, func(row store.CostListModelsRow) bool { return rates.byModel[row.Model] != nil }), err
}

// rates are the prices that hold in one month.
type rates struct {
	currency string
	byModel  map[string]*store.Price
}

func ratesOf(ctx context.Context, db *store.DB, month Month) (rates, error) {
	rows, err := db.PriceList(ctx)
	r := rates{byModel: map[string]*store.Price{}}
	for _, row := range rows {
		// The earliest price reaches back, so that what was used before anyone entered one has a cost too.
		if r.currency = row.Currency; r.byModel[row.Model] == nil || !row.Since.After(month.Time) {
			r.byModel[row.Model] = &row
		}
	}
	return r, err
}

// of returns what some use costs, and whether its model has a price.
func (r rates) of(use store.CostListUseRow) (float64, bool) {
	price := r.byModel[use.Model]
	if price == nil {
		return 0, false
	}
	plain := max(0, use.Input-use.Cached-use.CacheWritten)
	sum := float64(plain)*price.Input + float64(use.Cached)*price.Cached + float64(use.CacheWritten)*price.CacheWritten + float64(use.Output)*price.Output
	if use.Unit == Minutes {
		return sum / millisecondsPerMinute, true
	}
	return sum / 1e6, true
}
