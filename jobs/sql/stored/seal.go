package stored

import (
	"bytes"
	"compress/flate"
	"crypto/aes"
	"crypto/cipher"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tidemark/tidemark/proto/pb"
)

// mostBytes bounds a plan, which views can make far larger than its script.
const mostBytes = 64 << 20

var errUnreadable = errors.New("the plan that is stored with its state cannot be read; to plan it anew, make any edit to the script")

// Key is a digest of a script and its variables. A plan is encrypted with it, so that whatever
// form the script's passwords take there, it gives away no more than a digest of them would.
type Key [sha256.Size]byte

// KeyOf takes the values of the variables that the script uses.
func KeyOf(script []rune, env map[string]string) Key {
	parts, digest := []string{"tidemark plan", string(script)}, sha256.New()
	for _, name := range slices.Sorted(maps.Keys(env)) {
		parts = append(parts, name, env[name])
	}
	for _, part := range parts {
		fmt.Fprintf(digest, "%d:%s", len(part), part)
	}
	return Key(digest.Sum(nil))
}

func (k Key) cipher() (cipher.AEAD, error) {
	block, err := aes.NewCipher(k[:])
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// Seal compresses and encrypts a plan.
func (k Key) Seal(plan *pb.ScriptPlan) ([]byte, error) {
	if proto.Size(plan) > mostBytes {
		return nil, fmt.Errorf("the script's plan is larger than %d MiB; use its views fewer times, or split it", mostBytes>>20)
	}
	var compressed bytes.Buffer
	encoded, encodingErr := proto.Marshal(plan)
	writer, levelErr := flate.NewWriter(&compressed, flate.BestSpeed)
	aead, cipherErr := k.cipher()
	if err := errors.Join(encodingErr, levelErr, cipherErr); err != nil {
		return nil, err
	}
	_, err := writer.Write(encoded)
	err = errors.Join(err, writer.Close())
	return aead.Seal(nil, nil, compressed.Bytes(), nil), err
}

// Open returns nil, and no error, unless the plan was sealed with this key.
func (k Key) Open(sealed []byte) (*pb.ScriptPlan, error) {
	aead, err := k.cipher()
	if err != nil {
		return nil, err
	}
	compressed, otherKey := aead.Open(nil, nil, sealed, nil)
	if otherKey != nil {
		return nil, nil //nolint:nilerr // The script has been edited.
	}
	plan := &pb.ScriptPlan{}
	encoded, err := io.ReadAll(io.LimitReader(flate.NewReader(bytes.NewReader(compressed)), mostBytes+1))
	if err != nil || len(encoded) > mostBytes || proto.Unmarshal(encoded, plan) != nil {
		return nil, errUnreadable
	}
	return plan, nil
}
