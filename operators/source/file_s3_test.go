package source

import (
	"testing"

	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/operators/format"
	"github.com/tidemark/tidemark/runtime/objects/s3test"
)

func planObjects(t *testing.T, url string) *operator.Plan {
	schema := operator.Named[format.Column]{{Name: "n", Value: format.Column{Type: "int"}}}
	return plan(t, &fileSettings{Paths: []string{url}, Follow: true, Settings: format.Settings{Format: "json", Schema: schema}}, t.TempDir())
}

func TestListingUnderThePrefixIsEnough(t *testing.T) {
	b := s3test.New(t)
	for _, key := range []string{"data/in/a", "data/in/ab", "data/inner/c"} {
		b.Put(key, "")
	}
	b.UseOnly("data/in/")
	both := []string{b.URL("data/in/a"), b.URL("data/in/ab")}
	for path, want := range map[string][]string{"in": both, "in/": both, "in/*": both, "in/a": both[:1], "in/z": nil} {
		got, err := planObjects(t, b.URL("data")+"/"+path).Source.Partitions(t.Context())
		must(t, err)
		wantList(t, got, want...)
	}
	_, err := planObjects(t, b.URL("data/inner")).Source.Partitions(t.Context())
	wantError(t, err, "AccessDenied")
}

func TestAnObjectThatIsReplacedAfterItWasReadFailsTheJob(t *testing.T) {
	b := s3test.New(t)
	b.UseOnly("in/")
	const original = `{"n": 1}` + "\n"
	b.Put("in/a", original)
	running := planObjects(t, b.URL("in"))
	reader := open(t, running, operator.OpenRequest{Partition: b.URL("in/a")})
	chunk := read(t, reader)
	wantList(t, rowsOf(running, chunk), `{"n":1}`)
	restored := planObjects(t, b.URL("in"))
	must(t, restored.Source.Source.(operator.Verifier).Verify(t.Context(), b.URL("in/a"), chunk.Position, true))

	for _, planned := range []*operator.Plan{running, restored} {
		b.Put("in/a", original)
		_, err := planned.Source.Partitions(t.Context())
		must(t, err)
		b.Remove("in/a")
		_, err = planned.Source.Partitions(t.Context())
		must(t, err)
		b.Put("in/a", original+original)
		_, err = planned.Source.Partitions(t.Context())
		wantError(t, err, b.URL("in/a")+" was replaced")
	}
}
