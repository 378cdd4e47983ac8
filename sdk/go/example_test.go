package sayso_test

import (
	"context"
	"fmt"
	"log"
	"net/http"

	sayso "github.com/sayso-dev/sayso/sdk/go"
)

// A whole backend with one action.
func Example() {
	type refund struct {
		OrderID string  `json:"orderId"`
		Amount  float64 `json:"amount" jsonschema:"in dollars"`
	}
	app, err := sayso.New(sayso.ConfigFromEnv(), sayso.Backend(
		sayso.Action{Name: "refund_order", Permissions: []string{"orders.refund"}, Risk: sayso.High},
		func(_ context.Context, call *sayso.Call, args refund) (string, error) {
			return call.User.Sub + " refunded order " + args.OrderID, nil
		}))
	if err != nil {
		log.Fatal(err)
	}
	if _, err := app.Publish(context.Background()); err != nil {
		log.Fatal(err)
	}
	log.Fatal(http.ListenAndServe("127.0.0.1:3000", app))
}

// An action whose card names the price, and whose handler refuses another.
func ExamplePreviewed() {
	type upgrade struct {
		Plan string `json:"plan"`
	}
	prices := map[string]int{"pro": 40}
	_, err := sayso.New(sayso.ConfigFromEnv(), sayso.Previewed(
		sayso.Action{Name: "upgrade_plan", ConfirmLabel: "Confirm upgrade", Locked: true},
		func(_ context.Context, _ *sayso.Call, args upgrade) (sayso.Preview[int], error) {
			price, ok := prices[args.Plan]
			if !ok {
				return sayso.Preview[int]{}, sayso.Refuse("no_such_plan", "There is no plan %s.", args.Plan)
			}
			return sayso.Preview[int]{Summary: fmt.Sprintf("Pay $%d a month", price), Data: price}, nil
		},
		func(_ context.Context, _ *sayso.Call, args upgrade, approved *sayso.Preview[int]) (string, error) {
			if prices[args.Plan] != approved.Data {
				return "", sayso.Refuse("price_changed", "The price has changed.")
			}
			return "upgraded", nil
		}))
	if err != nil {
		log.Fatal(err)
	}
}
