// Package external runs the modules that runner lacks and whose source the user has. It owns packing a module
// with its module_utils, starting it on a host, and reading its answer.
package external

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"sync"

	"github.com/runner/runner/internal/ansible/content"
	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/host/transport"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/source"
)

// Source is a module's file, and where the code that it imports may be.
type Source struct {
	// Name is the module's name in messages, and Import its name in Python, such as ansible.modules.ping.
	Name, Import string
	File         string
	// Content is the index that has found it, and In the place from which it has looked.
	Content *content.Index
	In      content.Search
}

// Loader makes the modules of one run. Its zero value is ready, and it may be used from several goroutines.
type Loader struct {
	bundles once.Map[string, *bundle]
	// declined holds the hosts and interpreters that cannot keep a resident.
	declined sync.Map
}

// style is how a module takes its arguments.
type style int

const (
	keyValueFile style = iota
	jsonFile
	jsonInSource
	ansibleModule
	binary
	powerShell
)

const (
	commonMarker = "#<<INCLUDE_ANSIBLE_MODULE_COMMON>>"
	argsMarker   = "<<INCLUDE_ANSIBLE_MODULE_JSON_ARGS>>"
)

var (
	importsModuleUtils = regexp.MustCompile(`(?:from|import) +(?:\.\.+ *|ansible\.|ansible_collections\.\w+\.\w+\.plugins\.)module_utils`)
	powerShellHeader   = regexp.MustCompile(`(?i)^#!powershell|#(?:Ansible)?Requires -|# POWERSHELL_COMMON`)
)

func styleOf(text []byte) style {
	switch {
	case bytes.IndexByte(text[:min(len(text), 1024)], 0) >= 0:
		return binary
	case bytes.Contains(text, []byte(commonMarker)) || importsModuleUtils.Match(text):
		return ansibleModule
	case powerShellHeader.Match(text):
		return powerShell
	case bytes.Contains(text, []byte(argsMarker)):
		return jsonInSource
	case bytes.Contains(text, []byte("WANT_JSON")):
		return jsonFile
	}
	return keyValueFile
}

// program is a module that is ready to be sent.
type program struct {
	Source
	loader *Loader
	style  style
	text   []byte
	// shebang is the words of its first line.
	shebang []string
	// pack, if set, fills in the fields below.
	pack func() error
	// parts is all that a host needs to run it.
	parts []*transport.Kept
	// collections are those whose module_utils it needs.
	collections []string
	// moduleUtils names the folders that make up ansible.module_utils.
	moduleUtils string
	// bundles are those of the folders that it needs.
	bundles []*bundle
	// version is ansible-core's.
	version string
}

// Load reads a module. Its error says why the module cannot run.
func (l *Loader) Load(from Source) (*module.Module, error) {
	text, err := os.ReadFile(from.File)
	if err != nil {
		return nil, err
	}
	p := &program{Source: from, loader: l, style: styleOf(text), text: text}
	if p.style != binary {
		p.text = source.Normalize(text)
	}
	if first, _, _ := bytes.Cut(p.text, []byte("\n")); bytes.HasPrefix(first, []byte("#!")) {
		p.shebang = strings.Fields(string(first[2:]))
	}
	switch {
	case p.style == powerShell:
		return nil, module.NotSupportedf("%s is a PowerShell module, and Windows hosts are not supported", from.File)
	case p.style == ansibleModule:
		err = l.packLater(p)
	case p.style != binary && len(p.shebang) == 0:
		err = fmt.Errorf("the module %s is missing its interpreter line, such as #!/bin/sh", from.File)
	default:
		p.parts = []*transport.Kept{transport.Keep(p.text)}
	}
	if err != nil {
		return nil, err
	}
	return &module.Module{
		Name: from.Name, Summary: "Runs " + from.File + " on the host.", OpenArgs: true, OpenResults: true,
		ReturnsFacts: true, Plan: p.plan,
	}, nil
}

// plan has to start the module in check mode, since only the module can look at the host.
func (p *program) plan(ctx context.Context, c *module.Call) (module.Plan, error) {
	return PlanOf(ctx, c, c.CheckMode && p.obeysCheckMode(), p.run)
}

// RunFunc runs something that looks and acts in one go, as Ansible's modules and action plug-ins do.
type RunFunc func(context.Context, *module.Call) (module.Result, error)

// PlanOf leaves run to the plan's Act, unless it is to be tried in check mode.
func PlanOf(ctx context.Context, c *module.Call, tryInCheckMode bool, run RunFunc) (module.Plan, error) {
	act := func(ctx context.Context, result *module.Result) (err error) {
		*result, err = run(ctx, c)
		return err
	}
	if !tryInCheckMode {
		return module.Plan{Result: module.Result{Changed: true}, Unpredictable: true, Act: act}, nil
	}
	result, err := run(ctx, c)
	plan := module.Plan{Result: result}
	switch {
	case err != nil:
		return plan, err
	case plan.Failed: // As an error, it may be put down to something that check mode has left undone.
		return plan, errors.New(plan.Msg)
	case plan.Declined: // The module has no check mode.
		plan.Declined = false
		plan.Changed = true
		plan.Unpredictable = true
	}
	if plan.Changed {
		plan.Act = act
	}
	return plan, nil
}

// obeysCheckMode is true for every AnsibleModule, which stops itself if it has no check mode.
// Any other module declares it by a marker, as it does the form of its arguments.
func (p *program) obeysCheckMode() bool {
	return p.style == ansibleModule || bytes.Contains(p.text, []byte("_ansible_check_mode"))
}
