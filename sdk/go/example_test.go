package sayso_test

import (
	"context"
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
