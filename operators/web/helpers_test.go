package web

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Error(diff)
	}
}

// secret is the password of every test, and may show nowhere.
const secret = "hunter2"

func says(t testing.TB, got any, words ...string) {
	t.Helper()
	text := fmt.Sprint(got)
	for _, word := range words {
		if !strings.Contains(text, word) || strings.Contains(text, secret) {
			t.Errorf("got %s, want %q and no secret", text, word)
		}
	}
}
