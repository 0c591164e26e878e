package secret

import "net"

// Exposure is the error of an address that would let strangers in. Its text names that address.
type Exposure string

func (e Exposure) Error() string {
	return string(e) + " can be reached from other machines, and anyone there could run jobs as this user; " +
		"make a secret with tidemark secret FILE and give every node --secret-file FILE, or accept the risk with --insecure"
}

// CheckExposure refuses an address beyond loopback, unless there is a secret or leave to go without.
func CheckExposure(s *Secret, insecure bool, name string, ip net.IP) error {
	if s == nil && !insecure && !ip.IsLoopback() {
		return Exposure(name)
	}
	return nil
}
