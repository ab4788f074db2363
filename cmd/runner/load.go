package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/runner/runner/cmd/runner/internal/report"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/run/project"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/builtin"
)

// askPasswords asks only once, though a plan loads the project several times.
func (f *flags) askPasswords() error {
	if !f.askedVaultIDs {
		files, typed, err := askVaultIDs(f.vaultIDs(), "Vault password", false)
		if err != nil {
			return err
		}
		f.VaultPasswordFiles = files
		f.TypedVaultPasswords = typed
		f.askedVaultIDs = true
	}
	for _, password := range []struct {
		wanted   *bool
		question string
		answer   *string
	}{
		{&f.askPass, "SSH password: ", &f.Password},
		{&f.askBecomePass, cmp.Or(f.BecomeMethod, "sudo") + " password: ", &f.BecomePassword},
		{&f.askVaultPass, "Vault password: ", &f.VaultPassword},
	} {
		if !*password.wanted {
			continue
		}
		answer, err := ask(password.question, true)
		if err != nil {
			return err
		}
		*password.answer = answer
		*password.wanted = false
	}
	return nil
}

func (f *flags) load(ctx context.Context, playbook string) (*project.Project, error) {
	f.InventoryOnly = playbook == ""
	readsSettings := f.InventoryOnly || yamlplaybook.IsPlaybook(playbook)
	if len(f.Inventories) == 0 && !readsSettings && !f.syntaxCheck {
		return nil, errors.New("no inventory was given. Add -i with a file or a folder, or -i localhost, -c local for this machine. " +
			"To start a project: runner init DIR")
	}
	timeout, err := value.String(cmp.Or(f.timeout, "0")).ToDuration()
	if err != nil {
		return nil, fmt.Errorf("invalid --timeout: %w", err)
	}
	if err := f.askPasswords(); err != nil {
		return nil, err
	}
	f.Playbook = playbook
	options := f.projectOptions()
	options.Timeout = timeout
	if isTerminal(os.Stdin) {
		options.Ask = f.answers.replaying(ask)
	}
	p, err := project.Load(ctx, options)
	if err != nil {
		return nil, err
	}
	if f.strict {
		p.Strict()
	} else if f.listUnread {
		p.ListUnread()
	}
	return p, nil
}

// projectOptions has fresh modules, since those keep state for the length of a run.
func (f *flags) projectOptions() project.Options {
	options := f.Options
	options.Modules = builtinModules()
	options.Extensions = builtin.Extensions()
	options.RolesPath = splitPaths(f.RolesPath)
	return options
}

// splitPaths opens the lists of folders that have colons between them.
func splitPaths(lists []string) []string { return filepath.SplitList(strings.Join(lists, ":")) }

// inspect is load for the commands that connect to nothing.
func (f *flags) inspect(ctx context.Context, playbook string) (*project.Project, error) {
	r, err := f.load(ctx, playbook)
	if err != nil {
		return nil, err
	}
	warn(r)
	return r, nil
}

// validate is inspect after the walk, which finds mistakes and makes the preview.
func (f *flags) validate(ctx context.Context, playbook string) (*project.Project, error) {
	r, err := f.load(ctx, playbook)
	if err != nil {
		return nil, err
	}
	if err := r.Validate(ctx); err != nil {
		return nil, err
	}
	warn(r)
	return r, nil
}

func warn(r *project.Project) {
	for _, warning := range r.Warnings() {
		fmt.Fprintln(os.Stderr, report.Safe(warning))
	}
}
