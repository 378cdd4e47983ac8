package api

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5/middleware"

	"github.com/sayso-dev/sayso/sdk/js/bundle"
)

// routeWidget serves each built script at its own name, to any page.
func (s *server) routeWidget() {
	names, _ := fs.Glob(bundle.Files, "*.js")
	for _, name := range names {
		script, _ := bundle.Files.ReadFile(name)
		etag := fmt.Sprintf(`W/"%.8x"`, sha256.Sum256(script))
		s.router.With(middleware.Compress(9)).Get("/"+name, func(w http.ResponseWriter, r *http.Request) {
			header := w.Header()
			header.Set("Content-Type", "text/javascript; charset=utf-8")
			header.Set("Cache-Control", "public, max-age=300, stale-while-revalidate=86400")
			header.Set("ETag", etag)
			header.Set("Access-Control-Allow-Origin", "*")
			header.Set("Cross-Origin-Resource-Policy", "cross-origin")
			http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(script))
		})
	}
}
