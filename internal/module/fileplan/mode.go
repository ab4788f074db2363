package fileplan

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/value"
)

// ModeArg declares permissions, in octal or as chmod spells them.
func ModeArg(name, doc string) module.Arg {
	return module.Arg{Name: name, Doc: doc, Octal: true, MayBeEmpty: true}.WithCheck(func(v value.Value) error {
		if mode := ModeText(v); mode != "preserve" {
			_, err := ResolveMode(mode, 0, false, 0)
			return err
		}
		return nil
	})
}

// ModeText takes a number as the bits themselves, which is what YAML makes of an unquoted 0644.
func ModeText(v value.Value) string {
	if n, err := v.ToInt(); err == nil && v.IsNumber() {
		return fmt.Sprintf("%04o", n)
	}
	if v.IsNull() {
		return ""
	}
	return v.Text()
}

var (
	symbolicMode = regexp.MustCompile(`^([ugoa]*)((?:[-+=][ugorwxXst]*)+)$`)
	symbolicStep = regexp.MustCompile(`[-+=][a-zX]*`)
)

// Octal spells a mode as Attributes and results have it.
func Octal(mode uint32) string { return fmt.Sprintf("0%03o", mode) }

// ResolveMode applies an octal or symbolic mode to the current one, as chmod does.
func ResolveMode(spec string, current uint32, isDir bool, umask uint32) (uint32, error) {
	if octal, err := strconv.ParseUint(strings.TrimPrefix(spec, "0o"), 8, 12); err == nil {
		return uint32(octal), nil
	}
	for clause := range strings.SplitSeq(spec, ",") {
		match := symbolicMode.FindStringSubmatch(clause)
		if match == nil {
			return 0, fmt.Errorf(`%q is not a mode such as "0644" or "u=rw,go=r"`, spec)
		}
		var who, allowed uint32
		for _, letter := range cmp.Or(match[1], "a") {
			who |= map[rune]uint32{'u': 0o4700, 'g': 0o2070, 'o': 0o1007, 'a': 0o7777}[letter]
		}
		allowed = who
		if match[1] == "" {
			allowed &^= umask
		}
		for _, step := range symbolicStep.FindAllString(match[2], -1) {
			bits := permissionBits(step[1:], current, isDir) & allowed
			switch step[0] {
			case '+':
				current |= bits
			case '-':
				current &^= bits
			default:
				current = current&^who | bits
			}
		}
	}
	return current, nil
}

func permissionBits(letters string, current uint32, isDir bool) (bits uint32) {
	for _, letter := range letters {
		if letter == 'X' && (isDir || current&0o111 != 0) {
			letter = 'x'
		}
		bits |= map[rune]uint32{
			'r': 0o444, 'w': 0o222, 'x': 0o111, 's': 0o6000, 't': 0o1000,
			'u': current >> 6 & 7 * 0o111, 'g': current >> 3 & 7 * 0o111, 'o': current & 7 * 0o111,
		}[letter]
	}
	return bits
}
