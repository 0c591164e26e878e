package secret

import (
	"crypto"
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"fmt"
	"io"
	"math/big"
	"net"
	"slices"
	"time"
)

// Tidemark's own connections ask for these names, so they work by any address and through any TCP proxy.
const (
	peerName = "node.tidemark.invalid"
	apiName  = "api.tidemark.invalid"
)

// Browsers refuse a server's certificate that lasts for years.
const (
	serverLifetime = 90 * 24 * time.Hour
	clockSlack     = 30 * 24 * time.Hour
)

// lasting starts a certificate that no wrong clock can spoil.
func lasting(name string) *x509.Certificate {
	return &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
	}
}

func peerCertificate(seed []byte) (tls.Certificate, error) {
	key, template := ed25519.NewKeyFromSeed(seed), lasting(peerName)
	template.DNSNames, template.KeyUsage = []string{peerName}, x509.KeyUsageDigitalSignature
	template.ExtKeyUsage = []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth}
	return sign(template, key, tls.Certificate{Leaf: template, PrivateKey: key})
}

// authorityCertificate is on P-256, since browsers do not take Ed25519.
func authorityCertificate(seed []byte) (tls.Certificate, error) {
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), seed)
	// One seed in four billion is out of the curve's range.
	for err != nil {
		next := sha256.Sum256(seed)
		seed = next[:]
		key, err = ecdsa.ParseRawPrivateKey(elliptic.P256(), seed)
	}
	public, err := key.PublicKey.Bytes()
	if err != nil {
		return tls.Certificate{}, err
	}
	// A browser tells two clusters' authorities apart by name.
	template := lasting(fmt.Sprintf("Tidemark cluster %x", public[1:7]))
	template.IsCA, template.BasicConstraintsValid, template.MaxPathLenZero, template.KeyUsage = true, true, true, x509.KeyUsageCertSign
	return sign(template, key, tls.Certificate{Leaf: template, PrivateKey: repeatable{key}})
}

// repeatable signs as RFC 6979 says, so that a secret always gives the same certificate.
type repeatable struct{ crypto.Signer }

func (r repeatable) Sign(_ io.Reader, digest []byte, options crypto.SignerOpts) ([]byte, error) {
	return r.Signer.Sign(nil, digest, options)
}

func (s *Secret) serverCertificate(hosts []string, now time.Time) (tls.Certificate, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return tls.Certificate{}, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Tidemark node"}, NotBefore: now.Add(-clockSlack), NotAfter: now.Add(serverLifetime),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	for _, host := range slices.Compact(slices.Sorted(slices.Values(append([]string{apiName}, hosts...)))) {
		if ip := net.ParseIP(host); ip != nil {
			template.IPAddresses = append(template.IPAddresses, ip)
		} else {
			template.DNSNames = append(template.DNSNames, host)
		}
	}
	return sign(template, key, s.authority)
}

func sign(template *x509.Certificate, key crypto.Signer, issuer tls.Certificate) (tls.Certificate, error) {
	encoded, err := x509.CreateCertificate(rand.Reader, template, issuer.Leaf, key.Public(), issuer.PrivateKey)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(encoded)
	return tls.Certificate{Certificate: [][]byte{encoded}, PrivateKey: key, Leaf: leaf}, err
}

// Authority returns, as PEM, the certificate that other HTTPS clients must trust.
func (s *Secret) Authority() []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.authority.Leaf.Raw})
}
