package fileplan

import (
	"fmt"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// EncodingArg declares a character set.
func EncodingArg(name, doc string) module.Arg {
	return module.Text(name, doc+" One of utf-8, latin-1, iso-8859-15, cp1250, cp1251, cp1252, utf-16, utf-16-le and utf-16-be.").
		WithCheck(func(v value.Value) error { _, err := encodingNamed(v.AsString()); return err })
}

// encodingNamed takes Python's names. UTF-8 is passed through, so that bytes which are not valid in it are kept.
func encodingNamed(name string) (encoding.Encoding, error) {
	switch strings.NewReplacer("-", "", "_", "", "windows", "cp").Replace(strings.ToLower(name)) {
	case "", "utf8", "ascii", "usascii":
		return encoding.Nop, nil
	case "latin1", "iso88591":
		return charmap.ISO8859_1, nil
	case "latin9", "iso885915":
		return charmap.ISO8859_15, nil
	case "cp1250":
		return charmap.Windows1250, nil
	case "cp1251":
		return charmap.Windows1251, nil
	case "cp1252":
		return charmap.Windows1252, nil
	case "utf16":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), nil
	case "utf16le":
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), nil
	case "utf16be":
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), nil
	}
	return nil, module.NotSupportedf("the encoding %q is not supported", name)
}

// Encode turns text into a file's bytes.
func Encode(text, name string) ([]byte, error) {
	charset, err := encodingNamed(name)
	if err != nil || charset == encoding.Nop {
		return []byte(text), err
	}
	data, err := charset.NewEncoder().Bytes([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("the text has a character that %s lacks", name)
	}
	return data, nil
}

// Decode turns a file's bytes into text.
func Decode(data, name string) (string, error) {
	charset, err := encodingNamed(name)
	if err != nil || charset == encoding.Nop {
		return data, err
	}
	return charset.NewDecoder().String(data)
}
