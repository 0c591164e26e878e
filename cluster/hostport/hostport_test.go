package hostport

import (
	"strings"
	"testing"
)

func TestSplit(t *testing.T) {
	for address, want := range map[string]string{
		"host": "host|", "host:1": "host|1", ":1": "|1", "::1": "::1|", "::": "::|", "[::1]": "::1|", "[::1]:7480": "::1|7480", "fd00::2": "fd00::2|",
		"::1:7480": "as in [::1]:7480", "a:b:c": "is not an address", "[::1": "is not an address",
	} {
		host, port, err := Split(address)
		if err == nil && host+"|"+port != want || err != nil && !strings.HasSuffix(err.Error(), want) {
			t.Errorf("%s gives %q, %q, %v", address, host, port, err)
		}
	}
}
