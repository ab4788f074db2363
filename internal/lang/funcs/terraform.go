package funcs

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
	"golang.org/x/text/unicode/norm"

	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/internal/value/ctyvalue"
)

// terraform lists the functions that cty's library has exactly as Terraform does. Those that only move values
// about are ours, in lists.go, since a value would lose its key order and its marks on the way through cty.
func terraform() map[string]value.Func {
	table := map[string]value.Func{}
	for name, fn := range map[string]function.Function{
		"abs": stdlib.AbsoluteFunc, "ceil": stdlib.CeilFunc, "chomp": stdlib.ChompFunc,
		"csvdecode": stdlib.CSVDecodeFunc, "floor": stdlib.FloorFunc,
		"format": stdlib.FormatFunc, "formatdate": stdlib.FormatDateFunc, "formatlist": stdlib.FormatListFunc,
		"indent": stdlib.IndentFunc, "jsonencode": stdlib.JSONEncodeFunc,
		"log": stdlib.LogFunc, "max": stdlib.MaxFunc, "min": stdlib.MinFunc,
		"parseint": stdlib.ParseIntFunc, "pow": stdlib.PowFunc, "regex": stdlib.RegexFunc,
		"regexall": stdlib.RegexAllFunc, "setintersection": stdlib.SetIntersectionFunc,
		"setproduct": stdlib.SetProductFunc, "setsubtract": stdlib.SetSubtractFunc, "setunion": stdlib.SetUnionFunc,
		"signum": stdlib.SignumFunc, "strrev": stdlib.ReverseFunc, "substr": stdlib.SubstrFunc,
		"timeadd": stdlib.TimeAddFunc, "title": stdlib.TitleFunc,
		"trim": stdlib.TrimFunc, "trimprefix": stdlib.TrimPrefixFunc, "trimsuffix": stdlib.TrimSuffixFunc,
		"tobool": stdlib.MakeToFunc(cty.Bool), "tonumber": stdlib.MakeToFunc(cty.Number),
		"tolist": stdlib.MakeToFunc(cty.List(cty.DynamicPseudoType)), "tomap": stdlib.MakeToFunc(cty.Map(cty.DynamicPseudoType)),
		"toset": stdlib.MakeToFunc(cty.Set(cty.DynamicPseudoType)),
	} {
		table[name] = wrap(fn)
	}
	return table
}

// wrap calls a cty function, converting the arguments as HCL would.
func wrap(fn function.Function) value.Func {
	return func(args []value.Value, named map[string]value.Value) (value.Value, error) {
		params, rest := fn.Params(), fn.VarParam()
		if len(named) > 0 || len(args) < len(params) || rest == nil && len(args) > len(params) {
			return value.Null(), fmt.Errorf("it takes %d arguments, not %d", len(params), len(args)+len(named))
		}
		var guard byteGuard
		converted := make([]cty.Value, len(args))
		for i, arg := range args {
			param := rest
			if i < len(params) {
				param = &params[i]
			}
			if !arg.IsWhollyKnown() {
				return value.Unknown(), nil
			}
			v, err := convert.Convert(ctyvalue.To(arg.MapLeaves(guard.protect)), param.Type)
			if err != nil {
				return value.Null(), fmt.Errorf("argument %d: %w", i+1, err)
			}
			converted[i] = v
		}
		result, err := fn.Call(converted)
		if err != nil {
			return value.Null(), err
		}
		return guard.restore(ctyvalue.From(result))
	}
}

// byteGuard takes text through cty, which would normalize it. A character that normalizing could change, and a byte
// that is not UTF-8, travel as private characters that stand for them.
type byteGuard struct {
	originals []string
	standIns  map[string]rune
	// clash says that a text has such private characters of its own.
	clash bool
}

const firstStandIn = 0x100000

func (g *byteGuard) protect(v value.Value) value.Value {
	text := v.AsString()
	if !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return v
	}
	var out strings.Builder
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		original := text[:size]
		g.clash = g.clash || r >= firstStandIn
		if r == utf8.RuneError || !norm.NFC.IsNormalString(original) || !norm.NFC.PropertiesString(original).BoundaryBefore() {
			r = g.standIn(original)
		}
		out.WriteRune(r)
		text = text[size:]
	}
	return value.String(out.String())
}

func (g *byteGuard) standIn(original string) rune {
	if g.standIns == nil {
		g.standIns = map[string]rune{}
	}
	if g.standIns[original] == 0 {
		g.standIns[original] = firstStandIn + rune(len(g.originals))
		g.originals = append(g.originals, original)
	}
	return g.standIns[original]
}

func (g *byteGuard) restore(v value.Value) (value.Value, error) {
	if len(g.originals) == 0 {
		return v, nil
	}
	if g.clash {
		return value.Null(), errors.New("it cannot keep the bytes of a text with both combining and private-use characters")
	}
	var pairs []string
	for i, original := range g.originals {
		pairs = append(pairs, string(firstStandIn+rune(i)), original)
	}
	replacer := strings.NewReplacer(pairs...)
	return v.MapLeaves(func(leaf value.Value) value.Value {
		if !leaf.IsString() {
			return leaf
		}
		return value.String(replacer.Replace(leaf.AsString()))
	}), nil
}
