package filters

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func numbers() python.Table {
	return python.Table{
		"int": python.Define("value default? base?", toInt),
		"float": python.Define("value default?", func(a *python.Args) (value.Value, error) {
			if f, ok := toFloat(a.Value("value")); ok {
				return value.Float(f), nil
			}
			return a.Or("default", value.Float(0)), nil
		}),
		"bool": python.Define("value", func(a *python.Args) (value.Value, error) {
			v := a.Value("value")
			return value.Bool(python.IsNumber(v) && v.AsFloat() == 1 ||
				slices.Contains([]string{"yes", "on", "true", "1"}, strings.ToLower(v.AsString()))), nil
		}),
		"abs": python.Define("x", func(a *python.Args) (value.Value, error) {
			if math.Signbit(a.Float("x")) {
				return python.Sign("-", a.Value("x"))
			}
			return python.Sign("+", a.Value("x"))
		}),
		"round": python.Define("value precision? method?", round),
		"pow": python.Define("x y", func(a *python.Args) (value.Value, error) {
			return value.Float(python.Must(python.Pow(a.Float("x"), a.Float("y")))), nil
		}),
		"root": python.Define("x base?", func(a *python.Args) (value.Value, error) {
			if a.Or("base", value.Int(2)).AsFloat() == 2 && a.Float("x") >= 0 {
				return value.Float(math.Sqrt(a.Float("x"))), nil
			}
			power := python.Must(python.Operate("/", value.Int(1), a.Or("base", value.Int(2))))
			return value.Float(python.Must(python.Pow(a.Float("x"), power.AsFloat()))), nil
		}),
		"log": python.Define("x base?", func(a *python.Args) (value.Value, error) {
			switch x := a.Float("x"); {
			case x <= 0 || a.Has("base") && a.Float("base") <= 0:
				return value.Null(), errors.New("only a positive number has a logarithm")
			case !a.Has("base"):
				return value.Float(python.Log(x)), nil
			case a.Float("base") == 10:
				return value.Float(python.Log10(x)), nil
			default:
				return python.Operate("/", value.Float(python.Log(x)), value.Float(python.Log(a.Float("base"))))
			}
		}),
		"filesizeformat": python.Define("value binary?", fileSize),
		"human_readable": python.Define("size isbits? unit?", humanReadable),
		"human_to_bytes": python.Define("size default_unit? isbits?", humanToBytes),
	}
}

func toFloat(v value.Value) (float64, bool) {
	if python.IsText(v) {
		return python.ParseFloat(v.AsString())
	}
	return v.AsFloat(), python.IsNumber(v)
}

func toInt(a *python.Args) (value.Value, error) {
	v := a.Value("value")
	if python.IsInteger(v) {
		return python.Sign("+", v)
	}
	if n, ok := python.ParseInt(v.AsString(), a.Int("base", 10)); ok {
		return n, nil
	}
	if f, ok := toFloat(v); ok && (!math.IsInf(f, 0) || !v.IsString()) && !math.IsNaN(f) {
		return python.Truncate(f)
	}
	return a.Or("default", value.Int(0)), nil
}

func round(a *python.Args) (value.Value, error) {
	v, f, digits := a.Value("value"), a.Float("value"), max(min(a.Int("precision", 0), 400), -400)
	scale := python.Must(python.Operate("**", value.Int(10), value.Int(digits)))
	if method := choice(a, "method", "common", "ceil", "floor"); method != "common" {
		scaled := python.Must(python.Operate("*", v, scale))
		if !python.IsInteger(scaled) && method == "ceil" {
			scaled = python.Must(python.Truncate(math.Ceil(scaled.AsFloat())))
		} else if !python.IsInteger(scaled) {
			scaled = python.Must(python.Truncate(math.Floor(scaled.AsFloat())))
		}
		return python.Operate("/", scaled, scale)
	}
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return v, nil
	}
	exact := new(big.Rat).SetFloat64(f)
	if python.IsInteger(v) {
		return value.BigInt(roundToEven(exact.SetInt(v.AsBigInt()), digits).Num()), nil
	}
	rounded, _ := roundToEven(exact, digits).Float64()
	return value.Float(math.Copysign(rounded, f)), nil
}

// roundToEven rounds to some decimal digits, and a half to the even neighbour.
func roundToEven(x *big.Rat, digits int) *big.Rat {
	scale, _ := new(big.Rat).SetString("1e" + strconv.Itoa(digits))
	x.Add(x.Mul(x, scale), big.NewRat(1, 2))
	whole := new(big.Int).Div(x.Num(), x.Denom())
	if x.IsInt() && whole.Bit(0) == 1 {
		whole.Sub(whole, big.NewInt(1))
	}
	return x.Quo(x.SetInt(whole), scale)
}

// sizePrefixes go up by a factor of 1000 or 1024 each.
const sizePrefixes = "BKMGTPEZY"

func fileSize(a *python.Args) (value.Value, error) {
	size, ok := toFloat(a.Value("value"))
	base, suffix, prefixes := 1000.0, "B", "BkMGTPEZY"
	if a.Flag("binary") {
		base, suffix, prefixes = 1024, "iB", sizePrefixes
	}
	switch {
	case !ok:
		return value.Null(), errors.New("the size must be a number")
	case size == 1:
		return value.String("1 Byte"), nil
	case size < base:
		return value.String(fmt.Sprintf("%d Bytes", int64(size))), nil
	}
	power := 1
	for power < len(prefixes)-1 && size >= math.Pow(base, float64(power+1)) {
		power++
	}
	return value.String(fmt.Sprintf("%.1f %c%s", base*size/math.Pow(base, float64(power+1)), prefixes[power], suffix)), nil
}

func humanReadable(a *python.Args) (value.Value, error) {
	size, unit, word := a.Float("size"), strings.ToUpper(a.TextOr("unit", "")), "Bytes"
	if a.Flag("isbits") {
		word = "bits"
	}
	power := len(sizePrefixes) - 1
	for power > 0 && (a.Has("unit") || size < math.Ldexp(1, 10*power)) && unit != sizePrefixes[power:power+1] {
		power--
	}
	if power > 0 {
		word = sizePrefixes[power:power+1] + word[:1]
	}
	return value.String(fmt.Sprintf("%.2f %s", math.Ldexp(size, -10*power), word)), nil
}

func humanToBytes(a *python.Args) (value.Value, error) {
	text := strings.TrimRightFunc(a.Str("size"), python.IsSpace)
	rest := strings.TrimLeft(text, "0123456789.")
	number, err := strconv.ParseFloat(text[:len(text)-len(rest)], 64)
	unit := cmp.Or(strings.TrimLeftFunc(rest, python.IsSpace), a.TextOr("default_unit", "B"))
	power := strings.Index(sizePrefixes, strings.ToUpper(unit[:min(len(unit), 1)]))
	short, long := "B", "byte"
	if a.Flag("isbits") {
		short, long = "b", "bit"
	}
	if err == nil && power >= 0 && unit != "" && !strings.HasSuffix(text[:len(text)-len(rest)], ".") {
		long = [...]string{"", "kilo", "mega", "giga", "tera", "peta", "exa", "zetta", "yotta"}[power] + long
		if len(unit) == 1 || strings.ToLower(unit) == long || power > 0 && unit == sizePrefixes[power:power+1]+short {
			return python.Truncate(math.RoundToEven(math.Ldexp(number, 10*power)))
		}
	}
	return value.Null(), fmt.Errorf("%s is not a size such as 10, 2K or 1.5 M%s", a.Value("size").Shown(), short)
}
