// Package dashboard serves the web page that shows a cluster and its jobs. It
// serves static files only; the page calls the Connect API on its own origin.
package dashboard

import (
	"embed"
	"net/http"
)

//go:embed static
var static embed.FS

// Handler serves the dashboard. Mount it at the root of an API server.
func Handler() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/" {
			http.NotFound(w, r)
			return
		}
		http.ServeFileFS(w, r, static, "static/index.html")
	})
}
