package value

import (
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

var (
	yamlInt         = regexp.MustCompile(`^[-+]?(0b[01_]+|0[0-7_]+|0|[1-9][0-9_]*|0x[0-9a-fA-F_]+)$`)
	yamlFloat       = regexp.MustCompile(`^([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$`)
	yamlSexagesimal = regexp.MustCompile(`^[-+]?[1-9][0-9_]*(:[0-5]?[0-9])+$`)
)

// plainScalar resolves an unquoted scalar by YAML 1.1, which the library does not speak.
func plainScalar(text string) (Value, bool) {
	switch text {
	case "", "~", "null", "Null", "NULL":
		return Null(), true
	case "yes", "Yes", "YES", "true", "True", "TRUE", "on", "On", "ON":
		return Bool(true), true
	case "no", "No", "NO", "false", "False", "FALSE", "off", "Off", "OFF":
		return Bool(false), true
	}
	if !strings.ContainsRune("+-.0123456789", rune(text[0])) || len(text) > 100 || strings.Count(text, ".") > 1 {
		return Value{}, false
	}
	digits := strings.ReplaceAll(text, "_", "")
	switch {
	case yamlInt.MatchString(text):
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return BigInt(n), true
		}
	case yamlFloat.MatchString(text):
		if f, err := strconv.ParseFloat(digits, 64); err == nil && !math.IsInf(f, 0) {
			return Float(f), true
		}
	case yamlSexagesimal.MatchString(text) && len(text) < 26:
		total := 0
		for part := range strings.SplitSeq(strings.TrimLeft(digits, "+-"), ":") {
			n, _ := strconv.Atoi(part)
			total = total*60 + n
		}
		if text[0] == '-' {
			total = -total
		}
		return Int(total), true
	}
	return Value{}, false
}
