// Package bundle embeds the built widget, so that Go alone builds the server.
// Run "npm run build" in sdk/js to remake it.
package bundle

import "embed"

// Files holds widget.js, and the chunks that it loads on demand.
//
//go:embed *.js
var Files embed.FS
