package ui

import (
	"crypto/sha256"
	_ "embed"
	"fmt"
	"net/http"
	"path"
	"slices"
	"strings"
)

// Asset is the URL of an embedded file. The URL changes whenever the file does, so browsers can cache it for ever.
type Asset string

// assets is written only while packages are initialised.
var assets = map[string][]byte{}

// NewAsset makes a .css, .js or .svg file available. Call it only to initialise a package's variable.
// Scripts are loaded as modules.
func NewAsset(name string, content []byte) Asset {
	hash := sha256.Sum256(content)
	name = fmt.Sprintf("%x-%s", hash[:6], name)
	assets[name] = content
	return Asset("/assets/" + name)
}

func (a Asset) isScript() bool { return strings.HasSuffix(string(a), ".js") }

var (
	//go:embed assets/base.css
	baseCSS []byte
	//go:embed assets/layout.css
	layoutCSS []byte
	//go:embed assets/components.css
	componentsCSS []byte
	//go:embed assets/forms.css
	formsCSS []byte
	//go:embed assets/swap.js
	swapJS []byte
	//go:embed assets/forms.js
	formsJS []byte
	//go:embed assets/dashboard.js
	dashboardJS []byte
	//go:embed assets/logo.svg
	logoSVG []byte

	shellAssets = []Asset{
		NewAsset("dashboard.css", slices.Concat(baseCSS, layoutCSS, componentsCSS, formsCSS)),
		NewAsset("dashboard.js", slices.Concat(swapJS, formsJS, dashboardJS)),
	}
	logo = NewAsset("logo.svg", logoSVG)
)

var assetTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

func serveAsset(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("name")
	content, ok := assets[name]
	if !ok {
		http.NotFound(w, r)
		return
	}
	w.Header().Set("Content-Type", assetTypes[path.Ext(name)])
	w.Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	_, _ = w.Write(content)
}
