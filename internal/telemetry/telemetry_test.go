package telemetry_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/sayso-dev/sayso/internal/telemetry"
)

func TestALogKeepsTheCauseAndDropsTheQuotation(t *testing.T) {
	t.Parallel()
	for kept, err := range map[string]error{
		"answered 400":  errors.New("check --model. The provider answered 400: no\nwalnut"),
		"check the URL": fmt.Errorf("/audio/speech answered 400 %q: check the URL", `cannot say "walnut\`),
		"cut off":       errors.New(`cut off "in the middle of a walnut`),
		"22P02":         &pgconn.PgError{Code: "22P02", Message: `invalid input syntax for type uuid: "walnut"`},
		"threads":       &pgconn.PgError{Code: "42P01", Message: `relation "threads" does not exist`},
	} {
		for _, format := range []string{"text", "json"} {
			var out strings.Builder
			telemetry.NewLog(&out, format).Error("it failed", "error", err)
			if !strings.Contains(out.String(), kept) || strings.Contains(out.String(), "walnut") {
				t.Errorf("want %q and no walnut: %s", kept, &out)
			}
		}
	}
}

func TestTracesAreOffUnlessAskedFor(t *testing.T) {
	for _, test := range []struct {
		endpoint, exporter, disabled string
		want                         bool
	}{{}, {endpoint: "set", want: true}, {exporter: "otlp", want: true}, {endpoint: "set", exporter: "none"}, {endpoint: "set", disabled: "TRUE"}} {
		t.Setenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT", "")
		t.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", test.endpoint)
		t.Setenv("OTEL_TRACES_EXPORTER", test.exporter)
		t.Setenv("OTEL_SDK_DISABLED", test.disabled)
		if telemetry.TracesWanted() != test.want {
			t.Errorf("%+v", test)
		}
	}
}
