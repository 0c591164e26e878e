//go:build !linux && !darwin

package owner

import (
	"errors"
	"net/netip"
)

func holderOf(_, _ netip.AddrPort) (User, error) { return 0, errors.ErrUnsupported }
