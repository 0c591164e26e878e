package main

import (
	"strings"
	"testing"
)

func TestFailuresAndSkipsAreShownAndPassesAreNot(t *testing.T) {
	var out strings.Builder
	report(strings.NewReader(`{"Action":"build-output","Output":"broken.go:1: syntax error\n"}
{"Action":"output","Package":"m/a","Test":"TestGood","Output":"    a_test.go:1: chatter\n"}
{"Action":"pass","Package":"m/a","Test":"TestGood"}
{"Action":"output","Package":"m/a","Test":"TestServer","Output":"    a_test.go:2: no server\n"}
{"Action":"output","Package":"m/a","Test":"TestServer","Output":"--- SKIP: TestServer\n"}
{"Action":"skip","Package":"m/a","Test":"TestServer"}
{"Action":"output","Package":"m/a","Test":"TestBad","Output":"wrong sum\n"}
{"Action":"fail","Package":"m/a","Test":"TestBad"}
{"Action":"output","Package":"m/a","Test":"TestStuck","Output":"panic: timed out\n"}
{"Action":"output","Package":"m/a","Output":"FAIL m/a\n"}
{"Action":"fail","Package":"m/a"}
`), &out)
	const want = "broken.go:1: syntax error\nwrong sum\nFAIL m/a\npanic: timed out\n\nSkipped: no server\n  a.TestServer\n"
	if out.String() != want {
		t.Errorf("got:\n%s", &out)
	}
}
