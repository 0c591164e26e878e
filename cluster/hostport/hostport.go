// Package hostport reads hosts and ports as people write them, IPv6 included.
package hostport

import (
	"fmt"
	"net"
	"net/netip"
	"strconv"
	"strings"
)

// Bare takes the brackets from an IPv6 address.
func Bare(host string) string {
	if strings.HasPrefix(host, "[") && strings.HasSuffix(host, "]") {
		return host[1 : len(host)-1]
	}
	return host
}

func isIPv6(host string) bool {
	address, err := netip.ParseAddr(host)
	return err == nil && address.Is6()
}

// Split takes HOST:PORT with either half left out. It refuses an IPv6 address whose end may be a port.
func Split(address string) (host, port string, err error) {
	last := strings.LastIndexByte(address, ':')
	if last < 0 {
		return address, "", nil
	}
	if _, err := strconv.ParseUint(address[last+1:], 10, 16); err == nil && isIPv6(address[:last]) {
		return "", "", fmt.Errorf("%q needs brackets around its IPv6 address, as in [%s]%s", address, address[:last], address[last:])
	}
	if isIPv6(Bare(address)) {
		return Bare(address), "", nil
	}
	if host, port, err = net.SplitHostPort(address); err != nil {
		return "", "", fmt.Errorf("%q is not an address", address)
	}
	return host, port, nil
}
