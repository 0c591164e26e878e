package memory

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func TestTheLargestAccountIsOverdrawnAndNoOther(t *testing.T) {
	ledger, notified := NewLedger(500e6), 0
	open := func() *Account { return ledger.Open(0, func() { notified++ }) }
	large, small, closed := open(), open(), open()
	closed.Hold(nil).Set(300e6)
	closed.Close()
	inLarge, inSmall := large.Hold(nil), small.Hold(nil)
	inLarge.Set(300e6)
	inSmall.Set(100e6)
	if notified > 0 {
		t.Fatal("an account within the share is over it")
	}
	inSmall.Set(100e6 + 1)
	inSmall.Set(350e6)
	inLarge.Set(600e6)
	if !strings.Contains(large.Excess(), "300 MB, the most on a node that allows its jobs 400 MB") || small.Excess() != "" || notified != 1 {
		t.Errorf("after %d notices, the excesses are %q and %q", notified, large.Excess(), small.Excess())
	}
}

func TestALimitRaisesTheShareButNotToAllThatThereIs(t *testing.T) {
	for limit, allowed := range map[int64]int64{100e6: 100e6, 700e6: 700e6, 5000e6: 800e6} {
		account := NewLedger(500e6).Open(limit, func() {})
		holder := account.Hold(nil)
		if holder.Set(allowed); account.Excess() != "" {
			t.Errorf("with a limit of %d: %s", limit, account.Excess())
		}
		if holder.Set(allowed + 1); account.Excess() == "" {
			t.Errorf("a limit of %d allows more than %d", limit, allowed)
		}
	}
}

func TestTheLargestHolderSpillsAndOthersDoIfItCannot(t *testing.T) {
	ledger := NewLedger(2000)
	hold := func() *Holder { return ledger.Open(0, nil).Hold(func() {}) }
	large, middling, tiny := hold(), hold(), hold()
	expect := func(asked ...bool) {
		t.Helper()
		if got := []bool{large.Asked(), middling.Asked(), tiny.Asked()}; !slices.Equal(got, asked) {
			t.Fatalf("asked %v, want %v", got, asked)
		}
	}
	large.Set(800)
	middling.Set(200)
	expect(false, false, false)
	middling.Set(201)
	expect(true, false, false)
	middling.Set(400)
	tiny.Set(10)
	expect(true, true, false)
	large.Spilled(0)
	middling.Spilled(0)
	expect(false, false, false)
	if !ledger.ReserveFilter(1000) || ledger.ReserveFilter(1) {
		t.Error("filters do not get just half of the budget")
	}
	large.Set(501)
	expect(true, false, false)
}

func TestAJobSpillsAtItsOwnLimit(t *testing.T) {
	account := NewLedger(1e9).Open(1000, nil)
	holder := account.Hold(func() {})
	if holder.Set(1001); !holder.Asked() || account.Excess() != "" {
		t.Errorf("asked: %v; excess: %q", holder.Asked(), account.Excess())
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
