package kernel

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"hash"
	"hash/crc32"
	"strings"

	"github.com/tidemark/tidemark/batch"
)

var (
	errNotHex    = errors.New("that is not pairs of hex digits; use try() to get a null for it")
	errNotBase64 = errors.New("that is not base64; use try() to get a null for it")
)

func hashFunctions() []*Entry {
	one := takes(textOrBytes)
	digest := func(name, title string, create func() hash.Hash) *Entry {
		return function(name, name+"(x)", "The "+title+" of a string or bytes, in lower-case hex.", one.gives(batch.String, hexDigest(create)))
	}
	encoding := func(encode func(dst, src []byte) []byte) signature {
		return one.gives(batch.String, buildText(func(dst []byte, c *call, row int) []byte { return encode(dst, c.args[0].Text(row&c.args[0].mask)) }))
	}
	return []*Entry{
		digest("md5", "MD5", md5.New), digest("sha1", "SHA-1", sha1.New), digest("sha256", "SHA-256", sha256.New), digest("sha512", "SHA-512", sha512.New),
		function("crc32", "crc32(x)", "The CRC-32 that gzip uses, as an int.", one.gives(batch.Int, perRow(func(c *call, row int) {
			c.out.AppendInt(int64(crc32.ChecksumIEEE(c.args[0].Text(row & c.args[0].mask))))
		}))),
		function("toHex", "toHex(x)", "A string or bytes in lower-case hex.", encoding(hex.AppendEncode)),
		function("fromHex", "fromHex(s)", "The string that hex spells. For bytes, use `bytes(s, \"hex\")`.", oneString.gives(batch.String, decoding(decodeHex))),
		function("toBase64", "toBase64(x)", "A string or bytes in base64.", encoding(base64.StdEncoding.AppendEncode)),
		function("fromBase64", "fromBase64(s)", "The string that base64 spells, in the usual alphabet or that for URLs, padded or not. For bytes, use `bytes(s, \"base64\")`.",
			oneString.gives(batch.String, decoding(decodeBase64))),
	}
}

func hexDigest(create func() hash.Hash) kernel {
	return func(c *call) {
		hasher, sum := create(), make([]byte, 0, sha512.Size)
		buildText(func(dst []byte, c *call, row int) []byte {
			hasher.Reset()
			hasher.Write(c.args[0].Text(row & c.args[0].mask))
			return hex.AppendEncode(dst, hasher.Sum(sum))
		})(c)
	}
}

type decoder func(text string) ([]byte, error)

func decodeHex(text string) ([]byte, error) {
	decoded, err := hex.DecodeString(text)
	if err != nil {
		return nil, errNotHex
	}
	return decoded, nil
}

func decodeBase64(text string) ([]byte, error) {
	alphabet := base64.RawStdEncoding
	if strings.ContainsAny(text, "-_") {
		alphabet = base64.RawURLEncoding
	}
	decoded, err := alphabet.DecodeString(strings.TrimRight(text, "="))
	if err != nil {
		return nil, errNotBase64
	}
	return decoded, nil
}

func appendDecoded(out *batch.Column, text string, decode decoder) error {
	decoded, err := decode(strings.TrimSpace(text))
	switch {
	case err != nil:
		return err
	case out.Type == batch.String:
		return appendUTF8(out, view(decoded))
	}
	out.AppendText(decoded)
	return nil
}

func decoding(decode decoder) kernel {
	return perRow(func(c *call, row int) { c.check(row, appendDecoded(&c.out, c.args[0].text(row), decode)) })
}

func bindDecoding(args []Argument) (kernel, error) {
	name, _ := args[1].text()
	decode, known := map[string]decoder{"hex": decodeHex, "base64": decodeBase64}[name]
	if !known {
		return nil, errors.New(`the encoding is neither "hex" nor "base64"; write one of them, in quotes`)
	}
	return strict(decoding(decode)), nil
}
