package project

import (
	"slices"

	"github.com/runner/runner/internal/inventory"
	"github.com/runner/runner/internal/playbook"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/vault"
)

// usePlugins connects the user's Python plug-ins to the run's templates, secrets and warnings. It does not start Python.
func (p *Project) usePlugins(keyring *vault.Keyring) {
	python := p.catalog.Plugins
	python.Secrets = p.env.Secrets
	python.Decrypt = keyring.Decrypt
	python.Warn = func(warning *source.Problem) {
		if p.env.OnWarning != nil {
			p.env.OnWarning(warning)
		} else {
			p.warnings = append(p.warnings, warning)
		}
	}
	p.env.UsePlugins(python)
}

// addPluginVars comes once the playbook is read, since its roles may have vars plug-ins.
func (p *Project) addPluginVars(hosts *inventory.Inventory) source.Problems {
	python := p.catalog.Plugins
	if p.options.Playbook == "" {
		python.AddSettings()
	}
	if !python.StartVars() {
		return nil
	}
	return source.At(source.Position{}, hosts.UseVarsPlugins(python))
}

// admitLatePlugins lets a step use the plug-ins of a role that was read after it, as Ansible does.
func (p *Project) admitLatePlugins() {
	admit := func(s *playbook.Step) { s.Unsupported = slices.DeleteFunc(s.Unsupported, p.env.HasSinceFound) }
	p.book.WalkAll(admit)
	for _, included := range p.book.ReadLater {
		for _, root := range slices.Concat(included.Steps, included.Handlers) {
			root.Walk(admit)
		}
	}
}

// Close ends the Python that plug-ins run on. Run calls it, and so does the end of this process.
func (p *Project) Close() { p.catalog.Plugins.Close() }
