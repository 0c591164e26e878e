package kernel

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
	"golang.org/x/text/encoding/unicode"

	"github.com/tidemark/tidemark/batch"
	"github.com/tidemark/tidemark/expression/sqltype"
)

func sqlEncodingFunctions() []*Entry {
	const text = batch.String
	digest := func(name, title string, create func() hash.Hash) *Entry {
		return textFunction(name, name+"(x)", "The "+title+" of text or bytes, in lower-case hex.",
			nullIfAny(sqltype.Sized(sqltype.Char, 2*create().Size())), always(strict(hexDigest(create))), 1, text).takingBytes(1)
	}
	return []*Entry{
		textFunction("TO_BASE64", "TO_BASE64(x)", "Text or bytes in base64.", givesText, eachText(func(dst []byte, c *call, row int) []byte {
			return base64.StdEncoding.AppendEncode(dst, c.args[0].Text(row&c.args[0].mask))
		}), 1, text).takingBytes(1),
		textFunction("FROM_BASE64", "FROM_BASE64(x)", "The text that base64 spells, with U+FFFD for what is not UTF-8. `CAST(FROM_BASE64(x) AS BYTES)` keeps every byte.", givesText, always(strict(textOfBase64)), 1, text).takingBytes(1),
		textFunction("ENCODE", "ENCODE(s, charset)", "The bytes of a text in a character set such as `UTF-8`, `UTF-16` or `ISO-8859-1`, with `?` for what it lacks.",
			maybeNull(sqltype.Bytes), preparing(findCharset, encodeText), 2, text, text),
		textFunction("DECODE", "DECODE(bytes, charset)", "The reverse, with U+FFFD for what is not valid.", textOrNull, preparing(findCharset, decodeText), 2, batch.Bytes, text),
		digest("MD5", "MD5", md5.New), digest("SHA1", "SHA-1", sha1.New), digest("SHA224", "SHA-224", sha256.New224),
		digest("SHA256", "SHA-256", sha256.New), digest("SHA384", "SHA-384", sha512.New384), digest("SHA512", "SHA-512", sha512.New),
		textFunction("SHA2", "SHA2(x, bits)", "The same, for 224, 256, 384 or 512 bits.", nullIfAny(sqltype.Sized(sqltype.VarChar, 2*sha512.Size)), bindSHA2, 2, text, batch.Int).takingBytes(1),
	}
}

var (
	sha2Hashes    = map[int64]func() hash.Hash{224: sha256.New224, 256: sha256.New, 384: sha512.New384, 512: sha512.New}
	errSHA2Length = errors.New("SHA-2 has no such length; give 224, 256, 384 or 512")
)

func bindSHA2(args []Argument) (kernel, error) {
	if bits, known := args[1].int(); known {
		if sha2Hashes[bits] == nil {
			return nil, errSHA2Length
		}
		return strict(hexDigest(sha2Hashes[bits])), nil
	}
	return strict(buildText(func(dst []byte, c *call, row int) []byte {
		create := sha2Hashes[c.args[1].int(row)]
		if create == nil {
			c.fail(row, errSHA2Length)
			return dst
		}
		hasher := create()
		hasher.Write(c.args[0].Text(row & c.args[0].mask))
		return hex.AppendEncode(dst, hasher.Sum(nil))
	})), nil
}

var errSQLNotBase64 = errors.New("that is not base64; filter such rows out first, as with REGEXP")

func textOfBase64(c *call) {
	var decoded []byte
	buildText(func(dst []byte, c *call, row int) []byte {
		encoded, alphabet := c.args[0].Text(row&c.args[0].mask), base64.RawStdEncoding
		if strings.Contains(view(encoded), "=") {
			alphabet = base64.StdEncoding
		}
		var err error
		if decoded, err = alphabet.AppendDecode(decoded[:0], encoded); err != nil {
			c.fail(row, errSQLNotBase64)
		}
		return sqltype.AppendUTF8(dst, decoded)
	})(c)
}

// javaCharsets has the commoner names that Java knows and IANA does not.
var javaCharsets = map[string]string{
	"UTF8": "UTF-8", "UTF16": "UTF-16", "UTF_16": "UTF-16", "UNICODE": "UTF-16", "UTF_16BE": "UTF-16BE", "UTF_16LE": "UTF-16LE", "ASCII": "US-ASCII",
	"ISO8859-1": "ISO-8859-1", "ISO8859_1": "ISO-8859-1", "ISO_8859_1": "ISO-8859-1", "CP1251": "windows-1251", "CP1252": "windows-1252", "SJIS": "Shift_JIS",
}

func findCharset(name string) (encoding.Encoding, error) {
	if registered, found := javaCharsets[strings.ToUpper(name)]; found {
		name = registered
	}
	if charset, _ := ianaindex.IANA.Encoding(name); charset != nil {
		return charset, nil
	}
	return nil, fmt.Errorf("the character set %.50q is not supported; use one such as UTF-8, UTF-16, ISO-8859-1, US-ASCII or GBK", name)
}

func encodeText(c *call, row int, charset encoding.Encoding) {
	text := c.args[0].text(row)
	if charset == unicode.UTF8 || text == "" {
		c.out.AppendString(text)
		return
	}
	encoder := charset.NewEncoder()
	encoded, err := encoder.String(text)
	if err != nil {
		encoded, err = encoder.String(strings.Map(func(char rune) rune {
			if _, err := encoder.String(string(char)); err != nil {
				return '?'
			}
			return char
		}, text))
	}
	if c.check(row, err) {
		c.out.AppendString(encoded)
	}
}

func decodeText(c *call, row int, charset encoding.Encoding) {
	if encoded := c.args[0].Text(row & c.args[0].mask); charset == unicode.UTF8 {
		c.out.Bytes = sqltype.AppendUTF8(c.out.Bytes, encoded)
		c.out.AppendString("")
	} else if text, err := charset.NewDecoder().Bytes(encoded); c.check(row, err) {
		c.out.AppendText(text)
	}
}
