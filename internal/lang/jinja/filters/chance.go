package filters

import (
	"cmp"
	"errors"
	"math/big"
	"slices"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/value"
)

func chance() python.Table {
	return python.Table{
		"random": python.DefineLazy("end start? step? seed?", pick),
		"shuffle": python.DefineLazy("mylist seed?", func(a *python.Args) (value.Value, error) {
			items, err := python.Iterate(a.Value("mylist"))
			if err != nil {
				return a.Value("mylist"), nil //nolint:nilerr // Ansible returns what it cannot shuffle.
			}
			seed := value.Null()
			if a.Flag("seed") {
				seed = a.Value("seed")
			}
			random, items := python.Must(python.NewRandom(seed)), slices.Clone(items)
			for i := len(items) - 1; i > 0; i-- {
				j := random.Index(i + 1)
				items[i], items[j] = items[j], items[i]
			}
			return value.List(items...), nil
		}),
	}
}

func pick(a *python.Args) (value.Value, error) {
	random, end := python.Must(python.NewRandom(a.Value("seed"))), a.Value("end")
	start, step := big.NewInt(int64(a.Int("start", 0))), big.NewInt(int64(cmp.Or(a.Int("step", 1), 1)))
	if !python.IsInteger(end) {
		items := a.Items("end")
		if len(items) == 0 || end.IsMap() || a.Flag("start") || a.Flag("step") {
			return end, errors.New("it takes a number, or a list with something in it and no start or step")
		}
		return items[random.Index(len(items))], nil
	}
	count := new(big.Int).Sub(end.AsBigInt(), start)
	if count.Sign() != step.Sign() {
		return end, errors.New("there is no number to choose from")
	}
	count.Add(count, step).Sub(count, big.NewInt(int64(step.Sign()))).Quo(count, step)
	chosen := random.Below(count)
	return value.BigInt(chosen.Mul(chosen, step).Add(chosen, start)), nil
}
