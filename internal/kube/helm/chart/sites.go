package chart

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"text/template/parse"

	"helm.sh/helm/v4/pkg/chart/common"
	helmchart "helm.sh/helm/v4/pkg/chart/v2"
)

// Go's templates do not tell a function where it is called. So before Helm parses a template, each call of a random
// function is given a name of its own, and each file says when it starts and ends. No line moves.

const (
	enterFunction = "runnerEnter"
	leaveFunction = "runnerLeave"
)

// callSites maps the name given to a call to the function that it stands for.
type callSites map[string]string

var siteSuffix = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`_at[0-9a-f]{12}\b`) })

func withoutSites(message string) string { return siteSuffix().ReplaceAllString(message, "") }

func (sites callSites) mark(c *helmchart.Chart) {
	c.Templates = slices.Clone(c.Templates)
	for i, file := range c.Templates {
		text, valid := sites.rename(string(file.Data))
		if valid && !strings.HasPrefix(path.Base(file.Name), "_") {
			text = fmt.Sprintf("{{%s %q}}%s{{%s}}", enterFunction, path.Join(c.ChartFullPath(), file.Name), text, leaveFunction)
		}
		c.Templates[i] = &common.File{Name: file.Name, Data: []byte(text)}
	}
	for _, dependency := range c.Dependencies() {
		sites.mark(dependency)
	}
}

// rename names each call after the text of its line, which outlasts most new versions of a chart.
// A template that cannot be parsed is left for Helm to report.
func (sites callSites) rename(text string) (renamed string, valid bool) {
	calls, valid := randomCallsIn(text)
	if !valid {
		return text, false
	}
	var out strings.Builder
	done := 0
	for _, call := range calls {
		start := int(call.Pos)
		line, _, _ := strings.Cut(text[strings.LastIndex(text[:start], "\n")+1:], "\n")
		site := call.Ident + "_at" + digest([]byte(strings.Join(strings.Fields(line), "")))[:12]
		sites[site] = call.Ident
		out.WriteString(text[done:start] + site)
		done = start + len(call.Ident)
	}
	// A brace at the very end would join those that follow it.
	if rest, brace := strings.CutSuffix(text[done:], "{"); brace {
		return out.String() + rest + `{{"{"}}`, true
	}
	return out.String() + text[done:], true
}

// randomCallsIn spares most templates the parsing, as they name no such function. valid then says only that the last action ends.
func randomCallsIn(text string) (calls []*parse.IdentifierNode, valid bool) {
	if !slices.ContainsFunc(randomFunctions(), func(name string) bool { return strings.Contains(text, name) }) {
		return nil, strings.LastIndex(text, "{{") <= strings.LastIndex(text, "}}")
	}
	trees, tree := map[string]*parse.Tree{}, parse.New("")
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(text, "", "", trees); err != nil {
		return nil, false
	}
	for _, tree := range trees {
		calls = randomCalls(calls, tree.Root)
	}
	slices.SortFunc(calls, func(a, b *parse.IdentifierNode) int { return int(a.Pos - b.Pos) })
	return calls, true
}

func randomCalls(calls []*parse.IdentifierNode, node parse.Node) []*parse.IdentifierNode {
	var children []parse.Node
	switch n := node.(type) {
	case *parse.IdentifierNode:
		if slices.Contains(randomFunctions(), n.Ident) {
			calls = append(calls, n)
		}
	case *parse.ListNode:
		if n != nil {
			children = n.Nodes
		}
	case *parse.PipeNode:
		for i := 0; n != nil && i < len(n.Cmds); i++ {
			children = append(children, n.Cmds[i].Args...)
		}
	case *parse.ActionNode:
		children = []parse.Node{n.Pipe}
	case *parse.TemplateNode:
		children = []parse.Node{n.Pipe}
	case *parse.ChainNode:
		children = []parse.Node{n.Node}
	case *parse.IfNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.RangeNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	case *parse.WithNode:
		children = []parse.Node{n.Pipe, n.List, n.ElseList}
	}
	for _, child := range children {
		calls = randomCalls(calls, child)
	}
	return calls
}
