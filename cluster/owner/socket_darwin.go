package owner

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// The kernel lists each socket as a run of records, which start with their length and
// kind. These are the two that matter, xinpcb_n and then xsocket_n, as netstat reads them.
const (
	socketKind, endsKind = 0x01, 0x10
	ipv4Flag             = 0x01
	// closedFlag is SS_NOFDREF: no descriptor refers to the socket.
	closedFlag = 0x01
)

type (
	endsRecord struct {
		_                     [16]byte
		RemotePort, LocalPort [2]byte
		_                     [24]byte
		Versions              uint8
		_                     [3]byte
		Remote, Local         [16]byte
	}
	socketRecord struct {
		_     [26]byte
		State uint16
		_     [36]byte
		User  User
	}
)

func (r endsRecord) end(address [16]byte, port [2]byte) netip.AddrPort {
	host := netip.AddrFrom16(address)
	if r.Versions&ipv4Flag != 0 {
		host = netip.AddrFrom4([4]byte(address[12:]))
	}
	return netip.AddrPortFrom(host, binary.BigEndian.Uint16(port[:]))
}

// socketOwner finds the socket with these ends, or the listener if remote is zero.
func socketOwner(local, remote netip.AddrPort) (User, error) {
	list, err := unix.SysctlRaw("net.inet.tcp.pcblist_n")
	// The list can grow between the call that sizes it and the one that reads it.
	for errors.Is(err, unix.ENOMEM) {
		list, err = unix.SysctlRaw("net.inet.tcp.pcblist_n")
	}
	if err != nil {
		return 0, os.NewSyscallError("sysctl", err)
	}
	var ends endsRecord
	var socket socketRecord
	owner, missing := Root, ErrNoSocket
	for len(list) >= 8 {
		size, kind := int(binary.NativeEndian.Uint32(list)), binary.NativeEndian.Uint32(list[4:])
		if size < 8 || size > len(list) {
			break
		}
		record := list[:size]
		list = list[min((size+7)&^7, len(list)):]
		if kind == endsKind {
			if _, err := binary.Decode(record, binary.NativeEndian, &ends); err != nil {
				ends = endsRecord{}
			}
		}
		if _, err := binary.Decode(record, binary.NativeEndian, &socket); kind != socketKind || err != nil || socket.State&closedFlag != 0 {
			continue
		}
		near, far := ends.end(ends.Local, ends.LocalPort), ends.end(ends.Remote, ends.RemotePort)
		listens := !remote.IsValid() && far.Port() == 0 && near.Port() == local.Port()
		switch {
		case near == local && (far == remote || listens):
			return socket.User, nil
		// A listener on all addresses gets only what no other does.
		case listens && near.Addr().IsUnspecified():
			if missing == nil && owner != socket.User {
				return 0, ErrNoSocket
			}
			owner, missing = socket.User, nil
		}
	}
	return owner, missing
}
