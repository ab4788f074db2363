package filters

import (
	"encoding/base64"
	"encoding/hex"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/google/uuid"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	utf "golang.org/x/text/encoding/unicode"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/text/checksum"
	"github.com/runner/runner/internal/value"
)

func encodings() python.Table {
	digest := func(name string) *python.Function {
		return onAny(func(text string) string { return python.Must(hexDigest(name, text)) })
	}
	return python.Table{
		"b64encode": python.Define("string encoding? urlsafe?", func(a *python.Args) (value.Value, error) {
			data := python.Must(charset(a).NewEncoder().String(a.Str("string")))
			if a.Flag("urlsafe") {
				return value.String(base64.URLEncoding.EncodeToString([]byte(data))), nil
			}
			return value.String(base64.StdEncoding.EncodeToString([]byte(data))), nil
		}),
		"b64decode": python.Define("string encoding? urlsafe?", func(a *python.Args) (value.Value, error) {
			return python.Text(charset(a).NewDecoder().String(python.Must(decodeBase64(a.Str("string"), a.Flag("urlsafe")))))
		}),
		"md5": digest("md5"), "sha1 checksum": digest("sha1"),
		"hash": python.Define("data hashtype?", func(a *python.Args) (value.Value, error) {
			return python.Text(hexDigest(a.TextOr("hashtype", "sha1"), a.Str("data")))
		}),
		"to_uuid": python.Define("string namespace?", func(a *python.Args) (value.Value, error) {
			namespace, err := uuid.Parse(a.TextOr("namespace", "361E6D51-FAEC-444A-9079-341386DA8E2E"))
			return value.String(uuid.NewSHA1(namespace, []byte(a.Str("string"))).String()), err
		}),
	}
}

func charset(a *python.Args) encoding.Encoding {
	return python.Must(Charset(a.TextOr("encoding", "utf-8")))
}

// Charset finds a text encoding by Python's name for it.
func Charset(name string) (encoding.Encoding, error) {
	switch strings.NewReplacer("-", "", "_", "").Replace(strings.ToLower(name)) {
	case "utf8", "ascii":
		return encoding.Nop, nil
	case "latin1", "iso88591":
		return charmap.ISO8859_1, nil
	case "utf16":
		return utf.UTF16(utf.LittleEndian, utf.UseBOM), nil
	case "utf16le":
		return utf.UTF16(utf.LittleEndian, utf.IgnoreBOM), nil
	case "utf16be":
		return utf.UTF16(utf.BigEndian, utf.IgnoreBOM), nil
	}
	return nil, errors.New("the encoding must be utf-8, latin-1, utf-16, utf-16-le or utf-16-be")
}

// decodeBase64 skips what is not in the alphabet, such as line ends, as Python does.
func decodeBase64(text string, urlSafe bool) (string, error) {
	if urlSafe {
		text = strings.NewReplacer("-", "+", "_", "/").Replace(text)
	}
	text = strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && r != '_' && inWord(r) || r == '+' || r == '/' || r == '=' {
			return r
		}
		return -1
	}, text)
	letters := strings.TrimRight(text, "=")
	data, err := base64.RawStdEncoding.DecodeString(letters)
	if err != nil || len(text) < (len(letters)+3)/4*4 {
		return "", errors.New("the text is not valid base64")
	}
	return string(data), nil
}

func hexDigest(algorithm, text string) (string, error) {
	h, err := checksum.New(algorithm)
	if err != nil {
		return "", err
	}
	h.Write([]byte(text))
	return hex.EncodeToString(h.Sum(nil)), nil
}
