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
		if overflowsFloat(a) || overflowsFloat(b) {
			return value.Null(), errors.New("the number is too large for a float")
		}
		f, err := onFloats(operator, a.AsFloat(), b.AsFloat())
		return value.Float(f), err
	case isSequence(a):
		return onSequence(operator, a, b)
	case operator == "*" && IsInteger(a) && isSequence(b):
		return repeat(b, a)
	}
	if result, ok := onTimes(operator, a, b); ok {
		return result, nil
	}
	return value.Null(), cannotOperate(operator, a, b)
}

func overflowsFloat(v value.Value) bool { return IsInteger(v) && math.IsInf(v.AsFloat(), 0) }

func isSequence(v value.Value) bool { return IsText(v) || v.IsList() }

// onSequence is Operate with a text or a list on the left.
func onSequence(operator string, a, b value.Value) (value.Value, error) {
	switch {
	case operator == "%" && IsText(a):
		return Text(Percent(a.AsString(), b))
	case operator == "+" && IsText(a) && IsText(b):
		return value.String(a.AsString() + b.AsString()), nil
	case operator == "+" && a.IsList() && b.IsList() && IsTuple(a) == IsTuple(b):
		if !IsTuple(a) {
			return value.Concat(a, b), nil
		}
		return sameSort(a, slices.Concat(a.Items(), b.Items())), nil
	case operator == "*" && IsInteger(b):
		return repeat(a, b)
	}
	return value.Null(), cannotOperate(operator, a, b)
}

func cannotOperate(operator string, a, b value.Value) error {
	if err := Check(a, b); err != nil {
		return err
	}
	hint := ""
	if operator == "+" && (a.IsString() || b.IsString()) {
		hint = ". Join texts with ~, or make a number with | int"
	}
	return fmt.Errorf("cannot use %s on %s and %s%s", operator, Describe(a), Describe(b), hint)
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
	}
	if v.IsString() {
		return value.String(strings.Repeat(v.AsString(), count)), nil
	}
	return sameSort(v, slices.Repeat(v.Items(), count)), nil
}

func onIntegers(operator string, a, b value.Value) (value.Value, error) {
	areSmall := math.Abs(a.AsFloat()) < 1<<26 && math.Abs(b.AsFloat()) < 1<<26
	switch {
	case operator == "/":
		return divideIntegers(a, b)
	case operator == "**":
		return integerPower(a, b)
	case areSmall:
		// Floats are exact here, and quicker than big numbers.
		f, err := onFloats(operator, a.AsFloat(), b.AsFloat())
		return value.Int(int64(f)), err
	}
	x, y := a.AsBigInt(), b.AsBigInt()
	switch operator {
	case "+":
		return bounded(new(big.Int).Add(x, y))
	case "-":
		return bounded(new(big.Int).Sub(x, y))
	case "*":
		return bounded(new(big.Int).Mul(x, y))
	}
	if y.Sign() == 0 {
		return a, errZeroDivision
	}
	quotient, rest := floorDivide(x, y)
	if operator == "%" {
		return bounded(rest)
	}
	return bounded(quotient)
}

func bounded(n *big.Int) (value.Value, error) {
	if n.BitLen() > maxBits {
		return value.Null(), ErrTooLarge
	}
	return value.BigInt(n), nil
}

func divideIntegers(a, b value.Value) (value.Value, error) {
	switch {
	case b.AsFloat() == 0:
		return a, errZeroDivision
	case a.AsFloat() == 0:
		return value.Float(math.Copysign(0, b.AsFloat())), nil
	}
	f, _ := new(big.Rat).SetFrac(a.AsBigInt(), b.AsBigInt()).Float64()
	return value.Float(f), nil
}

func integerPower(a, b value.Value) (value.Value, error) {
	if b.AsFloat() < 0 {
		return Operate("**", a, value.Float(b.AsFloat()))
	}
	base := a.AsBigInt()
	if float64(base.BitLen()-1)*b.AsFloat() > maxBits {
		return a, ErrTooLarge
	}
	return bounded(new(big.Int).Exp(base, b.AsBigInt(), nil))
}

// floorDivide rounds down, where Go rounds towards zero.
func floorDivide(x, y *big.Int) (quotient, rest *big.Int) {
	quotient, rest = new(big.Int).QuoRem(x, y, new(big.Int))
	if rest.Sign() != 0 && rest.Sign() != y.Sign() {
		quotient.Sub(quotient, big.NewInt(1))
		rest.Add(rest, y)
	}
	return quotient, rest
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
		rest += y
		quotient--
	}
	if operator == "%" {
		return math.Copysign(rest, y), nil
	}
	return math.Copysign(quotient, x/y), nil
}
