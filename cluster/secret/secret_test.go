package secret

import (
	"bytes"
	"crypto/x509"
	"strings"
	"testing"
	"time"
)

func parse(t *testing.T, text string) *Secret {
	s, err := Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// The token is that of: openssl kdf -keylen 32 -kdfopt digest:SHA256 -kdfopt key:SECRET -kdfopt 'info:tidemark keys 1' HKDF
func TestASecretAlwaysGivesTheSameKeys(t *testing.T) {
	text := strings.Repeat("0123456789abcdef", 4)
	first, edited := parse(t, text), parse(t, "\uFEFF"+text+"\r\n")
	if first.Token() != "8f5437f302ba7b6af9ecdb12d80cf809efe00eafa984b24d35f8fae3223f2396" || edited.Token() != first.Token() {
		t.Errorf("the tokens are %s and %s", first.Token(), edited.Token())
	}
	if !bytes.Equal(first.Authority(), edited.Authority()) || !first.peer.Leaf.Equal(edited.peer.Leaf) {
		t.Error("the certificates differ")
	}
}

func TestAServersCertificateIsNoPeers(t *testing.T) {
	s := parse(t, string(Generate()))
	server, err := s.serverCertificate([]string{"::1", "example.test", peerName}, time.Now())
	if err != nil {
		t.Fatal(err)
	}
	for _, host := range []string{"::1", "example.test", apiName} {
		if _, err := server.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: s.ClientTLS().RootCAs}); err != nil {
			t.Error(err)
		}
	}
	if _, err := server.Leaf.Verify(x509.VerifyOptions{Roots: s.PeerTLS().RootCAs}); err == nil {
		t.Error("it passes between nodes")
	}
}
