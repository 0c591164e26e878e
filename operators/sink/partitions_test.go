package sink

import (
	"io/fs"
	"os"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/eventtime"
	"github.com/tidemark/tidemark/operator"
	"github.com/tidemark/tidemark/runtime/harness"
	"github.com/tidemark/tidemark/runtime/keys"
)

var regional = batch.Schema{{Name: "region", Type: batch.String}, {Name: "n", Type: batch.Int}}

// visible lists the published files, with a part's text in place of its name.
func visible(t *testing.T, folder string) (files []string) {
	root := os.DirFS(folder)
	must(t, fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || isHidden(name) {
			return err
		}
		text, err := fs.ReadFile(root, name)
		if len(text) > 0 {
			name = path.Dir(name) + " " + strings.Join(strings.Fields(string(text)), " ")
		}
		files = append(files, name)
		return err
	}))
	return files
}

func TestPartitionsStayInTheFolderAndSurviveACrash(t *testing.T) {
	folder := t.TempDir()
	settings := &fileSettings{Path: folder, Format: "csv", PartitionBy: &partitionSettings{Columns: []string{"region"}}}
	h := startWith(t, settings, regional, attempt(1), nil)
	must(t, h.sink.Process(0, harness.Rows(regional, `["/../..", 1]`, `[null, 2]`, `["", 3]`, `["/../..", 4]`)))
	saved := h.checkpoint(1)
	must(t, h.sink.Process(0, harness.Rows(regional, `["lost", 5]`)))
	h.checkpoint(2)
	same(t, visible(t, folder), nil)
	startWith(t, settings, regional, attempt(2), saved)
	same(t, visible(t, folder), []string{"region=%2F..%2F.. n 1 4", "region=__DEFAULT_PARTITION__ n 2 3"})
}

type clockedHost struct {
	*host
	now time.Time
}

func (h *clockedHost) Now() time.Time { return h.now }

func TestSuccessFilesFollowTheirRowsAndTheDelay(t *testing.T) {
	folder, h := t.TempDir(), &clockedHost{host: &host{t: t, instance: attempt(1)}}
	planned := plan(t, &fileSettings{Path: folder, Format: "csv", PartitionBy: &partitionSettings{Columns: []string{"region"}, SuccessFile: "_SUCCESS", SuccessDelay: time.Hour}}, regional)
	var s *markingSink
	start := func() {
		made, err := planned.New(h)
		must(t, err)
		s = made.(*markingSink)
	}
	prepare := func(checkpoint uint64, row string) {
		must(t, s.Process(0, harness.Rows(regional, row)))
		must(t, s.Prepare(checkpoint))
	}
	start()
	prepare(1, `["a", 1]`)
	tables, err := s.Snapshot()
	must(t, err)
	must(t, s.Commit(1))
	same(t, visible(t, folder), []string{"region=a n 1"})

	h.instance, h.tables, h.now = attempt(2), tables, h.now.Add(time.Hour)
	start()
	prepare(2, `["b", 2]`)
	_, err = s.Advance(eventtime.End)
	must(t, err)
	prepare(3, `["a", 3]`)
	must(t, s.Commit(2))
	same(t, visible(t, folder), []string{"region=a/_SUCCESS", "region=a n 1", "region=b n 2"})
	must(t, s.Commit(3))
	same(t, visible(t, folder), []string{"region=a/_SUCCESS", "region=a n 1", "region=a n 3", "region=b/_SUCCESS", "region=b n 2"})

	release, err := planned.Destination.Claim(t.Context(), operator.ClaimRequest{Job: "next", Overwrite: true})
	must(t, err)
	release()
	same(t, visible(t, folder), nil)
}

func TestSuccessFilesAtTheEndComeFromTheSubfoldersWriter(t *testing.T) {
	folder, h := t.TempDir(), &clockedHost{host: &host{t: t, instance: attempt(1), warnings: map[string]string{}}}
	planned := plan(t, &fileSettings{Path: folder, Format: "csv", PartitionBy: &partitionSettings{Columns: []string{"region"}, SuccessFile: "_SUCCESS", SuccessAtEnd: true}}, regional)
	start := func() *markingSink {
		made, err := planned.New(h)
		must(t, err)
		return made.(*markingSink)
	}
	s, rows := start(), harness.Rows(regional, `["a", 1]`)
	owner := keys.Group(keys.Hash(nil, rows.Columns[:1], 1)[0])
	must(t, s.Process(0, rows))
	must(t, s.Prepare(1))
	tables, err := s.Snapshot()
	must(t, err)
	h.now = h.now.Add(time.Hour)
	must(t, s.Commit(1))
	same(t, visible(t, folder), []string{"region=a n 1"})

	end := func(index, parallelism int) {
		h.instance, h.tables = attempt(2), tables
		h.instance.Index, h.instance.Parallelism = index, parallelism
		s := start()
		_, err := s.Advance(eventtime.End)
		must(t, err)
		must(t, s.Prepare(2))
		must(t, s.Commit(2))
	}
	end(0, keys.Groups)
	same(t, visible(t, folder), []string{"region=a n 1"})
	end(owner, keys.Groups)
	same(t, visible(t, folder), []string{"region=a/_SUCCESS", "region=a n 1"})
}
