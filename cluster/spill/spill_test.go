package spill

import (
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

func TestOnlyTheFoldersOfTheDeadAreSwept(t *testing.T) {
	parent, elsewhere := filepath.Join(t.TempDir(), "new"), t.TempDir()
	living := In(parent)
	if <-living.swept; exists(parent) {
		t.Error("a folder was made before it was needed")
	}
	path, err := living.Path()
	must(t, err)
	if info, err := os.Stat(path); err != nil || info.Mode().Perm() != 0o700 {
		t.Errorf("the folder is %v, %v", info, err)
	}
	dead, link, other := filepath.Join(parent, prefix+"1"), filepath.Join(parent, prefix+"2"), filepath.Join(parent, prefix+"mine")
	for _, folder := range []string{dead, elsewhere, other} {
		must(t, os.MkdirAll(filepath.Join(folder, "content"), 0o700))
	}
	must(t, os.Symlink(elsewhere, link))

	must(t, In(parent).Close())
	if exists(dead) || !exists(path) || !exists(link+"/content") || !exists(other) {
		t.Errorf("dead: %v, living: %v, linked: %v, other: %v", exists(dead), exists(path), exists(link+"/content"), exists(other))
	}
	must(t, living.Close())
	if _, err := living.Path(); err == nil || exists(path) {
		t.Error("the folder outlasts its process")
	}
}

func TestAFolderThatIsReplacedIsNotUsedAgain(t *testing.T) {
	folder := In(t.TempDir())
	first, err := folder.Path()
	must(t, err)
	must(t, os.Remove(first))
	must(t, os.Symlink(t.TempDir(), first))
	if second, err := folder.Path(); err != nil || second == first {
		t.Errorf("got %s, %v", second, err)
	}
	must(t, folder.Close())
}

func TestOnlyAFileItselfIsLinked(t *testing.T) {
	saved, spilled := t.TempDir(), t.TempDir()
	must(t, os.WriteFile(saved+"/file", nil, 0o600))
	must(t, os.Symlink("file", saved+"/symbolic"))
	files := In(spilled).Disk().FS
	must(t, files.Link(saved+"/file", spilled+"/first"))
	if files.Link(saved+"/symbolic", spilled+"/second") == nil {
		t.Error("the spill folder has a link that leads nowhere")
	}
}

func TestProcessesThatStartTogetherKeepTheirFolders(t *testing.T) {
	parent := t.TempDir()
	var starts sync.WaitGroup
	for range 8 {
		starts.Go(func() {
			for range 50 {
				folder := In(parent)
				path, err := folder.Path()
				if Sweep(parent); err != nil || !exists(path) || folder.Close() != nil {
					t.Errorf("%s is lost: %v", path, err)
				}
			}
		})
	}
	starts.Wait()
}

func TestTheDefaultIsOnADisk(t *testing.T) {
	if !inMemory("/dev/shm") || inMemory(t.TempDir()) {
		t.Skip("it takes /dev/shm in memory, and temporary files on a disk")
	}
	onDisk := t.TempDir()
	for temporary, used := range map[string]bool{onDisk: true, "/dev/shm": false, onDisk + "/absent": false} {
		t.Setenv("TMPDIR", temporary)
		if parent, err := Parent("", ""); err != nil || (parent == temporary) != used {
			t.Errorf("with TMPDIR=%s it is %s, %v", temporary, parent, err)
		}
	}
	must(t, os.WriteFile(onDisk+"/file", nil, 0o600))
	if _, err := Parent(onDisk+"/file/below", ""); err == nil || !strings.Contains(err.Error(), "/file is a file") {
		t.Errorf("got %v", err)
	}
}
