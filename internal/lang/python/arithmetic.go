package python

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/runner/runner/internal/value"
)

// maxBits bounds a whole number, far above the 4300 digits that Python will print.
const maxBits = 1 << 17

var errZeroDivision = errors.New("division by zero")

// Operate applies +, -, *, /, //, % or **.
func Operate(operator string, a, b value.Value) (value.Value, error) {
	switch {
	case IsInteger(a) && IsInteger(b):
		return onIntegers(operator, a, b)
	case IsNumber(a) && IsNumber(b):
		if IsInteger(a) && math.IsInf(a.AsFloat(), 0) || IsInteger(b) && math.IsInf(b.AsFloat(), 0) {
			return value.Null(), errors.New("the number is too large for a float")
		}
		f, err := onFloats(operator, a.AsFloat(), b.AsFloat())
		return value.Float(f), err
	case operator == "%" && IsText(a):
		text, err := Percent(a.AsString(), b)
		return value.String(text), err
	case operator == "+" && IsText(a) && IsText(b):
		return value.String(a.AsString() + b.AsString()), nil
	case operator == "+" && a.IsList() && b.IsList() && IsTuple(a) == IsTuple(b):
		return sameSort(a, slices.Concat(a.Items(), b.Items())), nil
	case operator == "*" && IsInteger(b) && (IsText(a) || a.IsList()):
		return repeat(a, b)
	case operator == "*" && IsInteger(a) && (IsText(b) || b.IsList()):
		return repeat(b, a)
	}
	if result, ok := onTimes(operator, a, b); ok {
		return result, nil
	} else if err := Check(a, b); err != nil {
		return value.Null(), err
	}
	hint := ""
	if operator == "+" && (a.IsString() || b.IsString()) {
		hint = ". Join texts with ~, or make a number with | int"
	}
	return value.Null(), fmt.Errorf("cannot use %s on %s and %s%s", operator, Describe(a), Describe(b), hint)
}

// Sign applies - or + to one number.
func Sign(operator string, v value.Value) (value.Value, error) {
	factor := value.Int(1)
	if operator == "-" {
		factor = value.Int(-1)
	}
	if _, isSpan := v.Meaning().(Duration); !IsNumber(v) && !isSpan && Check(v) == nil {
		return v, fmt.Errorf("cannot use %s on %s", operator, Describe(v))
	}
	return Operate("*", v, factor)
}

func sameSort(like value.Value, items []value.Value) value.Value {
	if IsTuple(like) {
		return value.Tuple.Of(items...)
	}
	return value.List(items...)
}

func repeat(v, times value.Value) (value.Value, error) {
	n, ok := times.AsInt()
	count := int(max(n, 0))
	if !ok || Fits(count, v.Size()-ItemSize) != nil {
		return v, ErrTooLarge
	} else if v.IsString() {
		return value.String(strings.Repeat(v.AsString(), count)), nil
	}
	return sameSort(v, slices.Repeat(v.Items(), count)), nil
}

func onIntegers(operator string, a, b value.Value) (value.Value, error) {
	if x, y := a.AsFloat(), b.AsFloat(); math.Abs(x) < 1<<26 && math.Abs(y) < 1<<26 && operator != "/" && operator != "**" {
		// Floats are exact here, and quicker than big numbers.
		f, err := onFloats(operator, x, y)
		return value.Int(int64(f)), err
	}
	x, y, z := a.AsBigInt(), b.AsBigInt(), new(big.Int)
	if y.Sign() == 0 && (operator[0] == '/' || operator == "%") {
		return a, errZeroDivision
	}
	switch operator {
	case "+":
		z.Add(x, y)
	case "-":
		z.Sub(x, y)
	case "*":
		z.Mul(x, y)
	case "/":
		f, _ := new(big.Rat).SetFrac(x, y).Float64()
		if x.Sign() == 0 {
			f = math.Copysign(0, b.AsFloat())
		}
		return value.Float(f), nil
	case "**":
		if y.Sign() < 0 {
			return Operate("**", a, value.Float(b.AsFloat()))
		} else if float64(x.BitLen()-1)*b.AsFloat() > maxBits {
			return a, ErrTooLarge
		}
		z.Exp(x, y, nil)
	default:
		quotient, rest := z.QuoRem(x, y, new(big.Int))
		if rest.Sign() != 0 && rest.Sign() != y.Sign() {
			quotient.Sub(quotient, big.NewInt(1))
			rest.Add(rest, y)
		}
		if operator == "%" {
			z = rest
		}
	}
	if z.BitLen() > maxBits {
		return a, ErrTooLarge
	}
	return value.BigInt(z), nil
}

func onFloats(operator string, x, y float64) (float64, error) {
	switch {
	case operator == "+":
		return x + y, nil
	case operator == "-":
		return x - y, nil
	case operator == "*":
		return x * y, nil
	case operator == "**":
		return Pow(x, y)
	case y == 0:
		return 0, errZeroDivision
	case operator == "/":
		return x / y, nil
	}
	rest := math.Mod(x, y)
	quotient := math.Round((x - rest) / y)
	if rest != 0 && rest < 0 != (y < 0) {
		rest, quotient = rest+y, quotient-1
	}
	if operator == "%" {
		return math.Copysign(rest, y), nil
	}
	return math.Copysign(quotient, x/y), nil
}
