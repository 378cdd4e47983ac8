package shop

import (
	"context"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

type lateResult struct {
	Orders []string `json:"orders"`
}

// lateAction is part of the daily brief, and what a routine would use.
func lateAction(book *orderBook) sayso.Declaration {
	return sayso.Backend(sayso.Action{
		Name:        "late_orders",
		Title:       "Check for late orders",
		Description: "Names the orders that are late, without changing what the user sees.",
		Permissions: []string{permRead},
		Risk:        sayso.Low,
		Level:       new(sayso.LevelReader),
		Idempotent:  true,
		Brief:       true,
	}, func(context.Context, *sayso.Call, struct{}) (result lateResult, _ error) {
		for _, o := range book.list(late) {
			result.Orders = append(result.Orders, o.ID)
		}
		return result, nil
	})
}

type salesResult struct {
	Count    int     `json:"count"`
	Total    float64 `json:"total"`
	Refunded float64 `json:"refunded"`
}

// salesAction shows levels at work. The helper must ask for a step-up to run it, the analyst runs it at once, and
// a trainee never sees it.
func salesAction(book *orderBook) sayso.Declaration {
	return sayso.Backend(sayso.Action{
		Name:        "sales_report",
		Title:       "Run the sales report",
		Description: "Adds up sales and refunds over all orders.",
		Permissions: []string{permRead},
		Risk:        sayso.Low,
		Level:       new(seniorLevel),
		Idempotent:  true,
	}, func(context.Context, *sayso.Call, struct{}) (salesResult, error) {
		f := figuresOf(book.list(all))
		return salesResult{Count: f.Orders, Total: f.Sales.dollars(), Refunded: f.Refunded.dollars()}, nil
	})
}
