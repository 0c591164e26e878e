package web

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// spooled returns a source whose spool holds requests that no checkpoint covers, and the position before them.
func spooled(t *testing.T) (l *listening, start []byte) {
	l = listen(t, testSettings(t))
	start = l.position
	for i := range 12 {
		l.post(strings.Repeat(fmt.Sprintf("{\"n\": %d}\n", i), 1+i*i*5), keyHeader, fmt.Sprint(i))
	}
	return l, start
}

func TestADamagedSpoolGivesEveryRowOrFailsByName(t *testing.T) {
	l, start := spooled(t)
	all, path := l.rows, l.reader.path()
	whole, err := os.ReadFile(path)
	must(t, err)
	damaged := map[string][]byte{"emptied": nil, "another file": []byte(strings.Repeat("text\n", 9000))}
	random, page := rand.New(rand.NewPCG(1, 2)), os.Getpagesize()
	for at := 0; at < len(bytes.TrimRight(whole, "\x00")); at += page {
		damaged[fmt.Sprint("cut at ", at+100)] = whole[:at+100]
		damaged[fmt.Sprint("zeros at ", at)] = slices.Concat(whole[:at], make([]byte, page), whole[at+page:])
		// A page's header and its list of elements come first.
		for range 6 {
			flipped, place := slices.Clone(whole), at+random.IntN(80)
			flipped[place] ^= 1 << random.IntN(8)
			damaged[fmt.Sprint("a bit at ", place)] = flipped
		}
	}
	for how, content := range damaged {
		must(t, l.reader.Close())
		l.reader = nil
		must(t, os.WriteFile(path, content, 0o600))
		if err := l.restart(start); err != nil {
			says(t, err, path, "--discard-state in")
		} else if !slices.Equal(l.rows, all) {
			t.Errorf("%s: %d rows of %d, and no error", how, len(l.rows), len(all))
		}
	}
}

func TestNothingIsAnsweredOnceTheSpoolIsGone(t *testing.T) {
	for want, harm := range map[string]func(string) error{
		"is missing":         os.Remove,
		"has been cut short": func(path string) error { return os.Truncate(path, int64(3*os.Getpagesize())) },
		"is damaged":         func(path string) error { return os.Truncate(path, 0) },
	} {
		l, _ := spooled(t)
		must(t, harm(l.reader.path()))
		answer := make(chan string)
		go func() { answer <- l.send("POST", `{"n": 1}`) }()
		says(t, l.read(t.Context()), l.reader.path()+" "+want)
		says(t, <-answer, "503")
	}
}

func TestTheSpoolIsPrivate(t *testing.T) {
	path := listen(t, testSettings(t)).reader.path()
	for path, want := range map[string]fs.FileMode{path: 0o600, filepath.Dir(path): 0o700} {
		info, err := os.Stat(path)
		must(t, err)
		same(t, info.Mode().Perm(), want)
	}
}

// The release wrote testdata/released.spool, with two requests that no checkpoint covered.
func TestAReleasedSpoolIsReplayed(t *testing.T) {
	released, err := os.ReadFile("testdata/released.spool")
	must(t, err)
	l := listen(t, testSettings(t))
	must(t, os.WriteFile(filepath.Join(l.spoolFolder, "released.spool"), released, 0o600))
	must(t, l.restart([]byte("\x01\x00released.spool")))
	same(t, l.post(`{"n":1}`, keyHeader, "one"), `200 {"accepted":1,"duplicate":true}`)
	same(t, l.rows, []string{`{"n":1}`, `{"n":2}`})
}
