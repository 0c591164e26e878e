package sink

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

func TestOneJobAtATimeHasAPrefix(t *testing.T) {
	b := s3test.New(t)
	b.UseOnly("out/")
	settings := newFileSettings()
	settings.Path = b.URL("out")
	claim := func(request operator.ClaimRequest, want string) (release func()) {
		t.Helper()
		release, err := plan(t, settings, numbers).Destination.Claim(t.Context(), request)
		if !strings.Contains(fmt.Sprint(err), want) {
			t.Fatalf("%+v: got %v, want %s", request, err, want)
		}
		return release
	}
	const granted, held = "<nil>", "another running job"
	published := func(want ...string) {
		t.Helper()
		var got []string
		for _, key := range b.Keys("out/part-") {
			got = append(got, b.Get(key))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	}

	claim(operator.ClaimRequest{Job: "tried", DryRun: true}, granted)
	claim(operator.ClaimRequest{Job: "idle"}, granted)()
	if left := b.Keys(""); len(left) > 0 {
		t.Errorf("a job that wrote nothing left %q", left)
	}

	claim(operator.ClaimRequest{Job: "job"}, granted)
	claim(operator.ClaimRequest{Job: "rival", DryRun: true}, held)
	claim(operator.ClaimRequest{Job: "rival"}, held)
	crashed := start(t, settings.Path, 1, 0, nil)
	crashed.write(1)
	saved := crashed.checkpoint(1)
	claim(operator.ClaimRequest{Job: "job", History: map[string]uint64{"job": 1}}, granted)
	start(t, settings.Path, 2, 0, saved)
	resumed := start(t, settings.Path, 3, 0, saved)
	published("n\n1\n")

	// The rival comes and goes between two of the job's commits.
	claim(operator.ClaimRequest{Job: "rival", Overwrite: true}, granted)()
	resumed.write(2)
	resumed.checkpoint(2)
	if err := resumed.sink.Commit(2); !strings.Contains(fmt.Sprint(err), "rival has taken over") {
		t.Errorf("the job that lost the prefix got %v", err)
	}
	published()
	claim(operator.ClaimRequest{Job: "next"}, granted)
	claim(operator.ClaimRequest{Job: "heir", History: map[string]uint64{"next": 1}}, granted)
	claim(operator.ClaimRequest{Job: "next", History: map[string]uint64{"next": 1}}, held)
}

func TestAPrefixWithoutAMarkerResumes(t *testing.T) {
	b := s3test.New(t)
	b.UseOnly("out/")
	b.Put("out/part-0000000001-a0001-i0000-job-out.jsonl", "{}\n")
	settings := newFileSettings()
	settings.Path = b.URL("out")
	destination := plan(t, settings, numbers).Destination
	if _, err := destination.Claim(t.Context(), operator.ClaimRequest{Job: "other"}); !strings.Contains(fmt.Sprint(err), "already holds files") {
		t.Errorf("another job got %v", err)
	}
	_, err := destination.Claim(t.Context(), operator.ClaimRequest{Job: "job", History: map[string]uint64{"job": 1}})
	must(t, err)
}
