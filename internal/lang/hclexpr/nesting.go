package hclexpr

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

const (
	maxFileSize = 1 << 20
	maxNesting  = 1000
)

// checkNesting refuses what would overflow the stack of HCL's recursive parser, or fill memory with tokens.
func checkNesting(file string, text []byte) *source.Problem {
	if len(text) > maxFileSize {
		return source.Errorf(source.Line(file, 1), "The HCL file is too large",
			"The limit is %d MiB. Split it with import or roles.", maxFileSize>>20)
	}
	// Lexing twice is slow, and a text with few of these cannot nest far.
	if value.Count(text, "(", "[", "{", "!", "?", "-", "+", "*", "/", "%", "<", ">", "==", "&&", "||") <= maxNesting {
		return nil
	}
	tokens, _ := hclsyntax.LexConfig(text, file, hcl.InitialPos)
	// Each operator of an expression is a level too. outer holds the depth at each bracket that is open.
	depth, outer := 0, []int{-1}
	for i, t := range tokens {
		switch t.Type {
		case hclsyntax.TokenTemplateControl:
			depth = max(depth+directiveNesting(string(tokens[i+1].Bytes)), 0)
			fallthrough
		case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenTemplateInterp:
			outer = append(outer, depth)
			depth++
		case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenTemplateSeqEnd:
			if last := len(outer) - 1; last > 0 {
				depth, outer = outer[last], outer[:last]
			}
		case hclsyntax.TokenEqual, hclsyntax.TokenComma:
			depth = outer[len(outer)-1] + 1
		case hclsyntax.TokenBang, hclsyntax.TokenQuestion, hclsyntax.TokenMinus, hclsyntax.TokenPlus, hclsyntax.TokenStar,
			hclsyntax.TokenSlash, hclsyntax.TokenPercent, hclsyntax.TokenAnd, hclsyntax.TokenOr,
			hclsyntax.TokenEqualOp, hclsyntax.TokenNotEqual,
			hclsyntax.TokenLessThan, hclsyntax.TokenLessThanEq, hclsyntax.TokenGreaterThan, hclsyntax.TokenGreaterThanEq:
			depth++
		}
		if depth > maxNesting {
			return source.Errorf(Position(t.Range), "HCL is nested too deeply", "The limit is %d levels.", maxNesting)
		}
	}
	return nil
}

func directiveNesting(keyword string) int {
	switch keyword {
	case "if", "for":
		return 1
	case "endif", "endfor":
		return -1
	}
	return 0
}
