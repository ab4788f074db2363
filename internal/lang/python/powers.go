package python

import (
	"errors"
	"math"
	"math/big"
)

// Go's math.Pow and math.Log may be off in the last digit, where the C library that Python calls is not.
// So these work with more bits, and round once.
const precision = 160

func precise(f float64) *big.Float { return new(big.Float).SetPrec(precision).SetFloat64(f) }

func isFinite(f float64) bool { return !math.IsInf(f, 0) && !math.IsNaN(f) }

// Pow is x ** y.
func Pow(x, y float64) (float64, error) {
	rough := math.Pow(x, y)
	switch {
	case !isFinite(x) || !isFinite(y):
		return rough, nil
	case x == 0 && y < 0:
		return 0, errZeroDivision
	case math.IsNaN(rough):
		return 0, errors.New("a negative number has no such power")
	case math.IsInf(rough, 0):
		return 0, errors.New("the result is too large for a float")
	case rough == 0 || y == 0:
		return rough, nil
	}
	exponent := preciseLog(math.Abs(x))
	f, _ := preciseExp(exponent.Mul(exponent, precise(y))).Float64()
	return math.Copysign(f, rough), nil
}

// Log is the natural logarithm of a positive number.
func Log(x float64) float64 {
	if !isFinite(x) {
		return x
	}
	f, _ := preciseLog(x).Float64()
	return f
}

// Log10 is the decimal logarithm of a positive number.
func Log10(x float64) float64 {
	if !isFinite(x) {
		return x
	}
	f, _ := precise(0).Quo(preciseLog(x), preciseLog(10)).Float64()
	return f
}

// preciseLog improves Go's answer by one step of Newton's method, which doubles the digits that are right.
func preciseLog(x float64) *big.Float {
	guess := precise(math.Log(x))
	step := precise(0).Quo(precise(x), preciseExp(guess))
	return guess.Add(guess, step.Sub(step, precise(1)))
}

// preciseExp sums the series for a small fraction of x, and squares its way back.
func preciseExp(x *big.Float) *big.Float {
	const halvings = 20
	small, sum, term := precise(0).SetMantExp(x, -halvings), precise(1), precise(1)
	for n := 1.0; n < 16; n++ {
		sum.Add(sum, term.Quo(term.Mul(term, small), precise(n)))
	}
	for range halvings {
		sum.Mul(sum, sum)
	}
	return sum
}
