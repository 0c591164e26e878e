// Package secret derives all of a cluster's keys, certificates and its API token from one shared secret.
package secret

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/tidemark/tidemark/internal/disk"
)

// Anyone who reaches a port can test guesses against its certificate, so a password will not do.
const shortest, longest = 32, 4096

// Secret is nil for a cluster that has none.
type Secret struct {
	token   string
	packets cipher.AEAD
	// peer is what every node shows to every other, and authority signs what they show to clients.
	peer, authority tls.Certificate
}

// Generate returns the text of a new secret.
func Generate() []byte {
	random := make([]byte, 32)
	_, _ = rand.Read(random) // It never fails.
	return append(hex.AppendEncode(nil, random), '\n')
}

// Create writes a new secret to a new file that only its owner can read.
func Create(path string) error {
	if err := disk.MakeFolder(filepath.Dir(path)); err != nil {
		return disk.WriteError(path, err)
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s already exists, and a cluster may depend on it; name a new file", path)
	} else if err != nil {
		return disk.WriteError(path, err)
	}
	_, err = file.Write(Generate())
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return disk.WriteError(path, errors.Join(err, os.Remove(path)))
	}
	return nil
}

// Read returns nil for an empty path.
func Read(path string) (*Secret, error) {
	if path == "" {
		return nil, nil
	}
	var text []byte
	file, err := os.Open(path)
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(file, longest+1))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the secret file %s: %w; copy the cluster's there, or make one for a new cluster with tidemark secret FILE", path, disk.WithoutPath(err))
	}
	s, err := Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return s, nil
}

// Parse ignores what an editor may add around the text.
func Parse(text []byte) (*Secret, error) {
	material := bytes.TrimSpace(bytes.TrimPrefix(text, []byte("\uFEFF")))
	if len(material) < shortest || len(text) > longest {
		return nil, fmt.Errorf("this is not a secret, which has %d to %d random characters; make one with tidemark secret FILE", shortest, longest)
	}
	// Nodes of different releases must agree on these words and sizes.
	keys, err := hkdf.Key(sha256.New, material, nil, "tidemark keys 1", 4*32)
	if err != nil {
		return nil, err
	}
	s := &Secret{token: hex.EncodeToString(keys[:32])}
	block, err := aes.NewCipher(keys[32:64])
	if err != nil {
		return nil, err
	}
	if s.packets, err = cipher.NewGCMWithRandomNonce(block); err != nil {
		return nil, err
	}
	if s.peer, err = peerCertificate(keys[64:96]); err != nil {
		return nil, err
	}
	s.authority, err = authorityCertificate(keys[96:])
	return s, err
}

// Token is the API's password. The secret cannot be had from it.
func (s *Secret) Token() string { return s.token }

// Packets seals gossip's datagrams. It takes no nonce.
func (s *Secret) Packets() cipher.AEAD { return s.packets }
