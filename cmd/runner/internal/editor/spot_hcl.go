package editor

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// hclScanner follows the tokens before the cursor.
type hclScanner struct {
	blocks []string
	// first is the word that opens the statement under way, and isAttribute says that = has followed it.
	first       string
	isAttribute bool
	// open holds the brackets and quotes of its value that are not closed yet.
	open []hclsyntax.TokenType
}

func (s *hclScanner) take(t hclsyntax.Token) {
	switch t.Type {
	case hclsyntax.TokenIdent:
		if s.first == "" {
			s.first = string(t.Bytes)
		}
	case hclsyntax.TokenEqual:
		s.isAttribute = true
	case hclsyntax.TokenOBrace, hclsyntax.TokenOBrack, hclsyntax.TokenOParen, hclsyntax.TokenOQuote, hclsyntax.TokenOHeredoc,
		hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		if t.Type == hclsyntax.TokenOBrace && !s.isAttribute {
			s.blocks, s.first = append(s.blocks, s.first), ""
		} else {
			s.open = append(s.open, t.Type)
		}
	case hclsyntax.TokenCBrace, hclsyntax.TokenCBrack, hclsyntax.TokenCParen, hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc,
		hclsyntax.TokenTemplateSeqEnd:
		if len(s.open) > 0 {
			s.open = s.open[:len(s.open)-1]
		} else if t.Type == hclsyntax.TokenCBrace && len(s.blocks) > 0 {
			s.blocks, s.first, s.isAttribute = s.blocks[:len(s.blocks)-1], "", false
		}
	case hclsyntax.TokenNewline, hclsyntax.TokenComment:
		if len(s.open) == 0 && t.Bytes[len(t.Bytes)-1] == '\n' {
			s.first, s.isAttribute = "", false
		}
	}
}

func hclSpot(before string, kind fileKind) spot {
	// The word itself is stood in for, so that the last token tells whether it is in a comment or a string.
	tokens, _ := hclsyntax.LexConfig([]byte(before+"x"), "", hcl.InitialPos)
	top := map[fileKind]string{stepsFile: "main.hcl", declarationsFile: "variables.hcl"}[kind]
	if top == "" {
		top = "playbook"
	}
	s, last := hclScanner{blocks: []string{top}}, tokens[len(tokens)-2]
	for _, t := range tokens[:len(tokens)-2] {
		s.take(t)
	}
	found := spot{within: s.blocks, attribute: s.first}
	switch {
	case last.Type == hclsyntax.TokenQuotedLit && !s.isAttribute && s.first == "role":
		found.expected = roleName
	case last.Type == hclsyntax.TokenQuotedLit && len(s.open) == 1:
		found.expected = choice
	case last.Type != hclsyntax.TokenIdent:
	case s.isAttribute:
		found.expected = expression
	case s.first == "" && kind == valuesFile:
		found = spot{expected: valueKey}
	case s.first == "":
		found.expected = hclStatement
	}
	return found
}
