package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tidemark/tidemark/cluster/api"
	"github.com/tidemark/tidemark/cluster/dashboard"
	"github.com/tidemark/tidemark/cluster/jobstate"
	"github.com/tidemark/tidemark/cluster/node"
	"github.com/tidemark/tidemark/cluster/secret"
	"github.com/tidemark/tidemark/proto/pb"
)

const (
	anyLoopbackPort = node.Loopback + ":0"
	resumePoll      = 100 * time.Millisecond
)

var looksLikeAddress = regexp.MustCompile(`^(http://)?([^/]*:)?\d+$`)

// uiFlags are the flags with which run serves the dashboard.
type uiFlags struct {
	address, secretFile string
	insecure            bool
}

func (f *uiFlags) addTo(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&f.address, "ui", "", "serve the dashboard until Ctrl-C, at this `host:port` or a free one on loopback")
	flags.Lookup("ui").NoOptDefVal = anyLoopbackPort
	flags.StringVar(&f.secretFile, "secret-file", "", "put --ui and --nodes behind the secret in this `file`")
	flags.BoolVar(&f.insecure, "insecure", false, "with no secret, open --ui to all who can reach it: other users, and other machines")
}

// withoutAddress takes the address from "--ui HOST:PORT", since a flag whose value is optional leaves it as an argument.
func (f *uiFlags) withoutAddress(args []string) []string {
	i := slices.IndexFunc(args, looksLikeAddress.MatchString)
	if i < 0 || len(args) != 2 || f.address != anyLoopbackPort && f.address != args[i] {
		return args
	}
	f.address = args[i]
	return []string{args[1-i]}
}

// open returns nil without --ui.
func (f *uiFlags) open() (*api.Site, error) {
	switch f.address {
	case "", "false":
		return nil, nil
	case "true":
		f.address = anyLoopbackPort
	}
	// Without the host's name, localhost is still of use.
	host, _ := os.Hostname()
	config := api.SiteConfig{Address: f.address, Flag: "--ui", Gate: secret.Gate{Insecure: f.insecure}, Names: []string{cmp.Or(host, "localhost")}}
	if strings.Trim(f.address, "0123456789") == "" {
		config.Address = ":" + f.address
	}
	var err error
	if config.Gate.Secret, err = secret.Read(f.secretFile); err == nil {
		err = api.CheckSite(config)
	}
	if err != nil {
		return nil, wrong(err)
	}
	return api.OpenSite(config)
}

// followWithDashboard stays until it is interrupted, since many jobs end before a
// browser has opened. It returns the job's outcome, as follow does.
func (r *running) followWithDashboard(site *api.Site, self *node.Node, job *pb.Job) error {
	site.Serve(api.Pages{Coordinator: r.coordinator, Dashboard: dashboard.Handler(), Metrics: self.Metrics(), Ready: self.Ready})
	link := site.URL() + "/#/jobs/" + url.PathEscape(r.id)
	fmt.Fprintln(r.display.err(), "dashboard:", link)
	outcome := r.follow(job)
	for r.interrupted.Err() == nil {
		outcome = tellNow(outcome)
		fmt.Fprintf(os.Stderr, "The dashboard stays at %s until you press Ctrl-C.\n", link)
		if !r.awaitResumption() {
			break
		}
		fmt.Fprintf(os.Stderr, "%s resumes\n", printable(job.GetName()))
		outcome = r.followToEnd()
	}
	return outcome
}

// tellNow prints an error that would otherwise wait for the exit, and returns its status alone.
func tellNow(err error) error {
	if err == nil {
		return nil
	}
	outcome, decided := errors.AsType[exit](err)
	if !decided {
		outcome = exit{exitFailed, err}
	}
	if outcome.cause != nil {
		fmt.Fprintln(os.Stderr, "tidemark:", outcome.cause)
	}
	return exit{status: outcome.status}
}

// awaitResumption reports false once the run is interrupted instead.
func (r *running) awaitResumption() bool {
	last, _ := r.coordinator.Job(context.Background(), r.id) // A failure shows below.
	if jobstate.Of(last) == jobstate.Finished {
		// Whatever reads the results need not wait for Ctrl-C. Every write has been checked.
		_ = os.Stdout.Close()
	}
	for {
		job, err := r.coordinator.Job(r.interrupted, r.id)
		if err != nil {
			return false
		}
		if !jobstate.Of(job).Ended() || job.GetAttempt() != last.GetAttempt() {
			return true
		}
		select {
		case <-r.interrupted.Done():
			return false
		case <-time.After(resumePoll):
		}
	}
}
