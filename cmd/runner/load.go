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
	"github.com/runner/runner/engine"
	"github.com/runner/runner/internal/playbook/yamlplaybook"
	"github.com/runner/runner/internal/run/inspect"
	"github.com/runner/runner/internal/run/project"
	"github.com/runner/runner/internal/value"
)

func (f *flags) askPasswords() (err error) {
	if len(f.VaultPasswordFiles) == 0 {
		f.VaultPasswordFiles = strings.Fields(os.Getenv("ANSIBLE_VAULT_PASSWORD_FILE"))
	}
	if f.askPass {
		f.Password, err = ask("SSH password: ", true)
	}
	if f.askBecomePass && err == nil {
		f.BecomePassword, err = ask("sudo password: ", true)
	}
	if f.askVaultPass && err == nil {
		f.VaultPassword, err = ask("Vault password: ", true)
	}
	// --plan loads more than once.
	f.askPass, f.askBecomePass, f.askVaultPass = false, false, false
	return err
}

func (f *flags) load(ctx context.Context, playbook string) (*project.Project, error) {
	if len(f.Inventories) == 0 && !yamlplaybook.IsPlaybook(playbook) && !f.syntaxCheck {
		return nil, errors.New("no inventory was given. Add -i with a file or a folder, or -i localhost, -c local for this machine. To start a project: runner init DIR")
	}
	var err error
	if f.Timeout, err = value.String(cmp.Or(f.timeout, "0")).ToDuration(); err != nil {
		return nil, fmt.Errorf("invalid --timeout: %w", err)
	} else if err := f.askPasswords(); err != nil {
		return nil, err
	}
	f.Playbook = playbook
	f.RolesPath = filepath.SplitList(strings.Join(f.RolesPath, ":"))
	if isTerminal(os.Stdin) {
		f.Ask = ask
	}
	r, err := engine.Load(ctx, f.Options)
	if err != nil {
		return nil, err
	}
	p := r.Inspect(inspect.Key{})
	if f.strict {
		p.Strict()
	} else if f.listUnread {
		p.ListUnread()
	}
	return p, nil
}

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
