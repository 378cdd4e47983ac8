package history_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/sayso-dev/sayso/dashboard/dashboardtest"
	"github.com/sayso-dev/sayso/internal/cost"
	"github.com/sayso-dev/sayso/internal/model/modeltest"
	"github.com/sayso-dev/sayso/internal/usage"
)

func TestCostFollowsEachMonthsPrice(t *testing.T) {
	t.Parallel()
	d := dashboardtest.New(t)
	month := cost.MonthOf(d.Now())
	use := func(org string, at time.Time, samples ...usage.Sample) {
		if err := usage.Record(t.Context(), "shop", org, at, samples)(d.DB.Queries); err != nil {
			t.Fatal(err)
		}
	}
	tokens := []usage.Sample{
		{Metric: usage.InputTokens, Model: "large", Amount: 4_000_000}, {Metric: usage.CachedTokens, Model: "large", Amount: 2_000_000},
		{Metric: usage.CacheWrittenTokens, Model: "large", Amount: 1_000_000}, {Metric: usage.OutputTokens, Model: "large", Amount: 500_000},
	}
	use("acme", month.Plus(-2).Time, tokens...)
	use("acme", month.Add(-time.Second), tokens...)
	use("acme", month.Time, tokens...)
	use("=1+1", month.Time, usage.Sample{Metric: usage.Transcribed, Model: "ears", Amount: 90_000})
	chat := d.Chat("ada")
	chat.User.Org = "globex"
	d.Model.Script(modeltest.Reply{Text: "Hello."})
	chat.Say("Hello")
	if err := usage.Fold(t.Context(), d.DB); err != nil {
		t.Fatal(err)
	}

	operator := d.Operator()
	operator.Get(app+"cost").Want(http.StatusOK, "A model has no price", "<dt>Cost</dt><dd>No price</dd>", "globex", "<code>scripted</code>")
	operator.Get("/prices").Want(http.StatusOK, "<code>ears</code>, billed by minutes")
	operator.Submit("/prices", "model", "large", "since", month.Plus(-1).String(), "currency", "eur", "input", "2", "output", "8")
	operator.Submit("/prices", "model", "large", "since", month.String(), "currency", "EUR", "input", "2", "cached", "0.2", "cacheWritten", "2.5", "output", "8")
	d.Admin("POST", "/v1/prices", `{"model":"ears","currency":"EUR","input":0.006}`).Want(http.StatusNoContent)
	d.Admin("POST", "/v1/prices", `{"model":"scripted","currency":"USD","input":1,"output":0}`).Want(http.StatusConflict, "currency_differs")
	operator.Post("/prices", "model", "large", "currency", "EUR", "input", "2").Want(http.StatusUnprocessableEntity, "writes output too")
	for _, wrong := range []string{"", "1,5", "-1", "Inf", "NaN"} {
		operator.Post("/prices", "model", "scripted", "currency", "EUR", "input", wrong).Want(http.StatusUnprocessableEntity, "A price is a number")
	}

	operator.Get(app+"cost").Want(http.StatusOK, "<dd>Over 8.91\u00a0EUR</dd>", "8.90\u00a0EUR", "0.0090\u00a0EUR")
	operator.Get(app+"cost?org=acme").Want(http.StatusOK, "<dd>8.90\u00a0EUR</dd>", "<dt>Input from the cache</dt><dd>50%</dd>").Lacks("ears", "no price")
	operator.Get(app+"cost?org=acm").Want(http.StatusOK, "No use by this org", "whole id")
	for _, earlier := range []cost.Month{month.Plus(-1), month.Plus(-2)} {
		d.Admin("GET", "/v1/apps/shop/cost?month="+earlier.String(), nil).Want(http.StatusOK, `"orgs":[{"name":"acme","cost":12,`)
	}
	first := month.Format(time.DateOnly)
	operator.Get(app+"cost/export").Want(http.StatusOK, ",globex,scripted,tokens,",
		first+",'=1+1,ears,minutes,1.5000,0,0,0,0.009000,EUR\r\n", first+",acme,large,tokens,4000000,2000000,1000000,500000,8.900000,EUR\r\n")
	d.Admin("GET", "/v1/apps/shop/cost/export?month=January", nil).Want(http.StatusUnprocessableEntity, "month_invalid")
	d.Admin("DELETE", "/v1/prices?model=large&since="+month.String(), nil).Want(http.StatusNoContent)
	d.Admin("GET", "/v1/apps/shop/cost/export?org=acme", nil).Want(http.StatusOK, ",12.000000,EUR").Lacks("globex")
}
