package download_test

import (
	"errors"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/sayso-dev/sayso/internal/download"
)

func TestOnlyAWholeFileArrives(t *testing.T) {
	for _, failure := range []error{nil, errors.New("the database is away")} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			file := download.File{App: "shop", Name: "audit.csv", MediaType: "text/csv"}
			download.Serve(w, slog.New(slog.DiscardHandler), file, func(out io.Writer) error {
				_, err := io.WriteString(out, "id,at\r\n")
				return errors.Join(err, http.NewResponseController(w).Flush(), failure)
			})
		}))
		t.Cleanup(server.Close)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
		if err != nil {
			t.Fatal(err)
		}
		response, err := server.Client().Do(request)
		if err != nil {
			t.Fatal(err)
		}
		_, err = io.ReadAll(response.Body)
		_ = response.Body.Close()
		if (err == nil) != (failure == nil) {
			t.Errorf("the export ended with %v, and reading it with %v", failure, err)
		}
		if got := response.Header.Get("Content-Disposition"); got != `attachment; filename="shop-audit.csv"` {
			t.Errorf("Content-Disposition is %s", got)
		}
	}
}
