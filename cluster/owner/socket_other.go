//go:build !linux && !darwin

package owner

import (
	"errors"
	"net/netip"
)

func socketOwner(_, _ netip.AddrPort) (User, error) { return 0, errors.ErrUnsupported }
