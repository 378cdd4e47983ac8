// Package download streams an export to a browser as a file.
package download

import (
	"io"
	"log/slog"
	"net/http"
)

// File describes a download.
type File struct {
	// App is the id of the app whose data it is.
	App string
	// Name follows the app's id in the file's name, as in "shop-audit.csv". It must not hold a quotation mark.
	Name      string
	MediaType string
}

// Serve sends what write writes. If that fails it breaks the connection, so that part of a file cannot pass for the whole.
func Serve(w http.ResponseWriter, log *slog.Logger, file File, write func(io.Writer) error) {
	w.Header().Set("Content-Type", file.MediaType)
	w.Header().Set("Content-Disposition", `attachment; filename="`+file.App+"-"+file.Name+`"`)
	if err := write(w); err != nil {
		log.Warn("an export broke off", "app", file.App, "file", file.Name, "error", err)
		panic(http.ErrAbortHandler)
	}
}
