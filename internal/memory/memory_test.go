package memory

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheLargestAccountIsOverdrawnAndNoOther(t *testing.T) {
	ledger, notified := &Ledger{memory: 1000e6}, 0
	open := func(limit int64) *Account { return ledger.Open(limit, func() { notified++ }) }
	large, small, closed := open(0), open(0), open(0)
	closed.Change(300e6)
	closed.Close()
	large.Change(300e6)
	small.Change(100e6)
	if notified > 0 {
		t.Fatal("an account within the share is over it")
	}
	small.Change(1)
	small.Change(250e6)
	large.Change(300e6)
	if !strings.Contains(large.Excess(), "400 MB of its 1.0 GB") || small.Excess() != "" || notified != 1 {
		t.Errorf("after %d notices, the excesses are %q and %q", notified, large.Excess(), small.Excess())
	}
}

func TestALimitRaisesTheShareButNotToAllThatThereIs(t *testing.T) {
	for limit, allowed := range map[int64]int64{100e6: 100e6, 700e6: 700e6, 5000e6: 800e6} {
		account := (&Ledger{memory: 1000e6}).Open(limit, func() {})
		if account.Change(allowed); account.Excess() != "" {
			t.Errorf("with a limit of %d: %s", limit, account.Excess())
		}
		if account.Change(1); account.Excess() == "" {
			t.Errorf("a limit of %d allows more than %d", limit, allowed)
		}
	}
}

func TestLimitsComeFromEveryGroupAbove(t *testing.T) {
	for want, files := range map[int64]map[string]string{
		2048: {"proc/self/cgroup": "0::/\n", "sys/fs/cgroup/memory.max": "max\n"},
		700:  {"proc/self/cgroup": "0::/a/b\n", "sys/fs/cgroup/a/b/memory.max": "900\n", "sys/fs/cgroup/a/memory.max": "700\n"},
		500:  {"proc/self/cgroup": "5:cpu:/x\n4:memory:/docker/abc\n", "sys/fs/cgroup/memory/memory.limit_in_bytes": "500\n"},
	} {
		root := fstest.MapFS{"proc/meminfo": {Data: []byte("MemTotal:       2 kB\nMemFree: 1 kB\n")}}
		for name, text := range files {
			root[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := slices.Min(limitsIn(root)); got != want {
			t.Errorf("%v gives %d, not %d", files, got, want)
		}
	}
}

func TestWhatIsSharedCountsOnce(t *testing.T) {
	type ring struct {
		next   *ring
		values []int64
	}
	first := &ring{values: make([]int64, 0, 1000)}
	first.next = &ring{next: first, values: first.values}
	if got := Of(first, first.next, nil); got != 8000+2*32 {
		t.Errorf("two rings that share an array take %d bytes", got)
	}
}
