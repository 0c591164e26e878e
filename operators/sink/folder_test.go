package sink

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidemark/tidemark/operator"
)

// tryClaim gives the claim up at once.
func tryClaim(t *testing.T, folder string, request operator.ClaimRequest) error {
	release, err := plan(t, &fileSettings{Path: folder}, numbers).Destination.Claim(t.Context(), request)
	if err == nil {
		release()
	} else if fault, ok := errors.AsType[*operator.SettingError](err); !ok || fault.Path[0] != "path" {
		t.Errorf("%v does not blame the path", err)
	}
	return err
}

func TestOneJobAtATime(t *testing.T) {
	root := t.TempDir()
	folder := filepath.Join(root, "a", "b")
	must(t, tryClaim(t, folder, operator.ClaimRequest{DryRun: true}))
	created, _ := names(t, root)
	same(t, created, nil)

	release, err := claim(t.Context(), diskStore{folder: folder, allowed: new(operator.Planner).Allowed}, operator.ClaimRequest{})
	must(t, err)
	for _, request := range []operator.ClaimRequest{{}, {DryRun: true}, {Overwrite: true}, {History: map[string]uint64{"job": 1}}} {
		refused(t, tryClaim(t, folder, request), "another running job", folder)
	}
	final, hidden := names(t, folder)
	same(t, append(final, hidden...), nil)
	release()

	unreleased, err := claim(t.Context(), diskStore{folder: folder, allowed: new(operator.Planner).Allowed}, operator.ClaimRequest{DryRun: true})
	must(t, err)
	must(t, tryClaim(t, folder, operator.ClaimRequest{}))
	unreleased()
}

func TestEarlierOutput(t *testing.T) {
	folder := t.TempDir()
	must(t, os.WriteFile(filepath.Join(folder, ".gitkeep"), nil, 0o600))
	must(t, tryClaim(t, folder, operator.ClaimRequest{}))

	h := start(t, folder, 1, 0, nil)
	h.write(0)
	h.checkpoint(1)
	must(t, h.sink.Commit(1))
	h.write(1)
	refused(t, tryClaim(t, folder, operator.ClaimRequest{DryRun: true}), folder, "--overwrite")
	refused(t, tryClaim(t, folder, operator.ClaimRequest{}), folder, "--overwrite")
	must(t, tryClaim(t, folder, operator.ClaimRequest{History: map[string]uint64{"job": 1}, Overwrite: true}))
	must(t, tryClaim(t, folder, operator.ClaimRequest{DryRun: true, Overwrite: true}))
	same(t, published(t, folder), []int{0})

	must(t, os.WriteFile(filepath.Join(folder, "part-00000.csv"), nil, 0o600))
	must(t, tryClaim(t, folder, operator.ClaimRequest{Overwrite: true}))
	final, hidden := names(t, folder)
	same(t, append(final, hidden...), []string{"part-00000.csv", ".gitkeep"})
}

func TestAnOlderSavepointNeverRepeatsOutput(t *testing.T) {
	folder := t.TempDir()
	h := start(t, folder, 1, 0, nil)
	for n := range 3 {
		h.write(n)
		h.checkpoint(uint64(n + 1))
	}
	must(t, h.sink.Commit(3))
	must(t, os.WriteFile(filepath.Join(folder, "zz-notes.txt"), []byte("n 9"), 0o600))
	must(t, tryClaim(t, folder, operator.ClaimRequest{History: map[string]uint64{"job": 3}}))
	refused(t, tryClaim(t, folder, operator.ClaimRequest{History: map[string]uint64{"other": 3}}), "part-0000000001", "--overwrite")

	older := map[string]uint64{"job": 2}
	refused(t, tryClaim(t, folder, operator.ClaimRequest{History: older}), "part-0000000003", "--overwrite")
	must(t, tryClaim(t, folder, operator.ClaimRequest{History: older, Overwrite: true}))
	same(t, published(t, folder), []int{0, 1, 9})
}

func TestAPathThatIsAFile(t *testing.T) {
	file := filepath.Join(t.TempDir(), "out.json")
	must(t, os.WriteFile(file, nil, 0o600))
	refused(t, tryClaim(t, file, operator.ClaimRequest{Overwrite: true}), file+" is a file")
	refused(t, tryClaim(t, filepath.Join(file, "a"), operator.ClaimRequest{DryRun: true}), file+" is a file")
}

func TestAnUnwritableFolder(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may write anywhere")
	}
	folder := filepath.Join(t.TempDir(), "out")
	must(t, os.Mkdir(folder, 0o500))
	refused(t, tryClaim(t, filepath.Join(folder, "a"), operator.ClaimRequest{DryRun: true}), "permission denied", folder)
}
