package api

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/sayso-dev/sayso/sdk/js/bundle"
)

// takesGzip matches an Accept-Encoding that lists gzip with a weight above zero.
var takesGzip = regexp.MustCompile(`(?i)\bgzip\s*(,|$|;\s*q=[0.]*[1-9])`)

// routeWidget serves each built script at its own name, to any page.
func (s *server) routeWidget() {
	names, _ := fs.Glob(bundle.Files, "*.js")
	for _, name := range names {
		s.router.Get("/"+name, serveScript(name))
	}
}

func serveScript(name string) http.HandlerFunc {
	script, _ := bundle.Files.ReadFile(name)
	etag := fmt.Sprintf(`W/"%.8x"`, sha256.Sum256(script))
	compressed := sync.OnceValue(func() []byte { return gzipped(script) })
	// A chunk's name holds the hash of its content.
	caching := "public, max-age=31536000, immutable"
	if name == "widget.js" || name == "voice-worklet.js" {
		caching = "public, max-age=300, stale-while-revalidate=86400"
	}
	return func(w http.ResponseWriter, r *http.Request) {
		header, body := w.Header(), script
		header.Set("Content-Type", "text/javascript; charset=utf-8")
		header.Set("Cache-Control", caching)
		header.Set("ETag", etag)
		header.Set("Vary", "Accept-Encoding")
		header.Set("Access-Control-Allow-Origin", "*")
		header.Set("Cross-Origin-Resource-Policy", "cross-origin")
		if takesGzip.MatchString(r.Header.Get("Accept-Encoding")) {
			header.Set("Content-Encoding", "gzip")
			body = compressed()
		}
		http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(body))
	}
}

func gzipped(data []byte) []byte {
	var out bytes.Buffer
	// The level is valid and a buffer takes every write, so none of this can fail.
	writer, _ := gzip.NewWriterLevel(&out, gzip.BestCompression)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return out.Bytes()
}
