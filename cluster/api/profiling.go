package api

import (
	"fmt"
	"io"
	"net/http"
	"runtime/pprof"
	"runtime/trace"
	"strconv"
	"time"
)

const longestRecording = 10 * time.Minute

// addProfiling stands in for net/http/pprof, whose mere import would publish
// profiles on the default server of every program that embeds tidemark.
func addProfiling(mux *http.ServeMux) {
	mux.Handle("GET /debug/pprof/profile", recording(pprof.StartCPUProfile, pprof.StopCPUProfile, 30))
	mux.Handle("GET /debug/pprof/trace", recording(trace.Start, trace.Stop, 1))
	mux.HandleFunc("GET /debug/pprof/{$}", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintln(w, "profile?seconds=30\ntrace?seconds=1")
		for _, profile := range pprof.Profiles() {
			fmt.Fprintln(w, profile.Name())
		}
	})
	mux.HandleFunc("GET /debug/pprof/{name}", func(w http.ResponseWriter, r *http.Request) {
		profile := pprof.Lookup(r.PathValue("name"))
		if profile == nil {
			http.Error(w, "there is no such profile; /debug/pprof/ lists them", http.StatusNotFound)
			return
		}
		debug, _ := strconv.Atoi(r.FormValue("debug")) // Without it, the profile is binary.
		// It can only fail for a client that has gone.
		_ = profile.WriteTo(w, debug)
	})
}

func recording(start func(io.Writer) error, stop func(), defaultSeconds int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		seconds, err := strconv.Atoi(r.FormValue("seconds"))
		if err != nil || seconds < 1 {
			seconds = defaultSeconds
		}
		if err := start(w); err != nil {
			http.Error(w, err.Error(), http.StatusConflict)
			return
		}
		defer stop()
		select {
		case <-r.Context().Done():
		case <-time.After(time.Duration(min(seconds, int(longestRecording.Seconds()))) * time.Second):
		}
	}
}
