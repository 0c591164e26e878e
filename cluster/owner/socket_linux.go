package owner

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"

	"golang.org/x/sys/unix"
)

// These follow linux/inet_diag.h. Ports and addresses are in network order.
type (
	socketID struct {
		LocalPort, RemotePort [2]byte
		Local, Remote         [16]byte
		Interface             uint32
		Cookie                uint64
	}
	diagRequest struct {
		Header           unix.NlMsghdr
		Family, Protocol uint8
		_                [2]byte
		States           uint32
		ID               socketID
	}
	diagAnswer struct {
		Header unix.NlMsghdr
		_      [4]byte
		ID     socketID
		_      [12]byte
		User   User
		Inode  uint32
	}
	diagError struct {
		Header unix.NlMsghdr
		Errno  int32
	}
)

// socketOwner finds the socket with these ends, or the listener if remote is zero.
func socketOwner(local, remote netip.AddrPort) (User, error) {
	request := diagRequest{Family: unix.AF_INET6, Protocol: unix.IPPROTO_TCP, States: ^uint32(0), ID: socketID{Cookie: ^uint64(0)}}
	request.Header = unix.NlMsghdr{Len: uint32(binary.Size(request)), Type: unix.SOCK_DIAG_BY_FAMILY, Flags: unix.NLM_F_REQUEST}
	// This also finds an IPv6 socket that speaks IPv4.
	if local.Addr().Is4() {
		request.Family = unix.AF_INET
	}
	binary.BigEndian.PutUint16(request.ID.LocalPort[:], local.Port())
	binary.BigEndian.PutUint16(request.ID.RemotePort[:], remote.Port())
	copy(request.ID.Local[:], local.Addr().AsSlice())
	copy(request.ID.Remote[:], remote.Addr().AsSlice())
	answer, err := askKernel(request)
	switch {
	case errors.Is(err, unix.ENOENT):
		return 0, ErrNoSocket
	case err != nil:
		return 0, os.NewSyscallError("sock_diag", err)
	// For want of the connection, the kernel answers with any listener on its port.
	case answer.Inode == 0 || answer.ID.RemotePort != request.ID.RemotePort:
		return 0, ErrNoSocket
	}
	return answer.User, nil
}

func askKernel(request diagRequest) (answer diagAnswer, _ error) {
	message, err := binary.Append(nil, binary.NativeEndian, request)
	if err != nil {
		return answer, err
	}
	socket, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, unix.NETLINK_SOCK_DIAG)
	if err != nil {
		return answer, err
	}
	defer func() { _ = unix.Close(socket) }() // Nothing is left to flush.
	// Once connected, it hears from the kernel alone, which has answered by the time that the write returns.
	if err := unix.Connect(socket, &unix.SockaddrNetlink{Family: unix.AF_NETLINK}); err != nil {
		return answer, err
	}
	if _, err := unix.Write(socket, message); err != nil {
		return answer, err
	}
	message = make([]byte, 1024)
	size, err := unix.Read(socket, message)
	if err != nil {
		return answer, err
	}
	var failure diagError
	if _, err := binary.Decode(message[:size], binary.NativeEndian, &failure); err == nil && failure.Header.Type == unix.NLMSG_ERROR {
		return answer, unix.Errno(-failure.Errno)
	}
	_, err = binary.Decode(message[:size], binary.NativeEndian, &answer)
	return answer, err
}
