package kubernetes

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/value"
)

func (cs *clusters) helmRepositoryModule() *module.Module {
	return &module.Module{
		Name:    "helm_repository",
		Aliases: []string{"kubernetes.core.helm_repository", "community.kubernetes.helm_repository"},
		Summary: "Gives a chart repository a name, as helm repo add does, in Helm's own list on the task's host. " +
			"A later chart_ref can then be NAME/CHART.",
		Args: slices.Concat([]module.Arg{
			module.Word("name", "The repository's name.").AsRequired().WithAlias("repo_name"),
			module.Path("repo_url", "Its URL.").WithAlias("url"),
			module.Choice("state", "absent forgets the name.", "present", "absent").WithAlias("repo_state"),
			module.Text("repo_username", "The login for it.").WithAlias("username"),
			module.Text("repo_password", "Its password.").AsSecret().WithAlias("password"),
			module.Flag("pass_credentials", false, "Give the login also to other hosts, which the index names."),
			module.Flag("force_update", false, "Replace a repository of that name.").WithAlias("force"),
			module.Flag("insecure_skip_tls_verify", false, "Do not check the repository's certificate.").WithAlias("skip_tls_certs_check"),
		}, helmClusterArgs()),
		Results: []string{"repo_name", "repo_url"},
		Check:   cs.checkRepository,
		Plan:    cs.planRepository,
	}
}

// repositoryKey keeps the walk's apart, since the run may skip a task that the walk has seen.
type repositoryKey struct {
	name, host string
	inRun      bool
}

func keyOfRepository(c *module.Call, name string) repositoryKey {
	if c.Env.IsLocal() {
		return repositoryKey{name: name, inRun: c.Host != nil}
	}
	return repositoryKey{name, c.Hostname, c.Host != nil}
}

func repositoryOf(a module.Args) chart.Repository {
	return chart.Repository{
		Name: a.String("name"), URL: a.String("repo_url"), Username: a.String("repo_username"), Password: a.String("repo_password"),
		PassCredentials: a.Bool("pass_credentials"), SkipVerify: a.Bool("insecure_skip_tls_verify"),
	}
}

func (cs *clusters) checkRepository(c *module.Call) error {
	a := c.Args
	hidePassword(c, a.String("repo_url"))
	_, _, isName := chart.SplitRef(a.String("name") + "/chart")
	switch {
	case !isName:
		return fmt.Errorf("the name %q may have only letters, digits, dashes, underscores and dots", a.String("name"))
	case a.String("state") == "absent":
		cs.helm.repositories.Delete(keyOfRepository(c, a.String("name")))
		return nil
	case !source.IsURL(a.String("repo_url")):
		return errors.New("repo_url is required, and must start with https:// or http://")
	case a.Has("repo_username") != a.Has("repo_password"):
		return errors.New("repo_username and repo_password go together")
	}
	cs.helm.repositories.Store(keyOfRepository(c, a.String("name")), repositoryOf(a))
	return nil
}

func (cs *clusters) planRepository(ctx context.Context, c *module.Call) (plan module.Plan, err error) {
	wanted := repositoryOf(c.Args)
	file, all, err := hostRepositories(ctx, c)
	if err != nil {
		return plan, err
	}
	old, exists := all.Find(wanted.Name)
	absent := c.Args.String("state") == "absent"
	switch {
	case absent && exists:
		plan, err = planRepositories(ctx, c, file, all, nil)
		plan.Msg = "removed the repository " + wanted.Name
	case absent:
	case !exists, old != wanted && c.Args.Bool("force_update"):
		plan, err = planNewRepository(ctx, c, file, all)
		plan.Msg = "added the repository " + wanted.Name
	case old.URL != wanted.URL:
		warn(&plan.Result, fmt.Sprintf("%s has another URL for the repository %s, and is left as it is. This run uses the task's. "+
			"To replace it, set force_update", file, wanted.Name))
	case wanted.Username == "":
		cs.helm.repositories.Store(keyOfRepository(c, wanted.Name), old) // with its login
	}
	plan.SetText("repo_name", wanted.Name)
	plan.SetText("repo_url", wanted.URL)
	return plan, err
}

// planNewRepository also stores the index, without which the helm program would not use the repository.
func planNewRepository(ctx context.Context, c *module.Call, file string, all chart.Repositories) (module.Plan, error) {
	wanted := repositoryOf(c.Args)
	from := chart.Source{Ref: wanted.Name}
	if err := useRepository(c, &from, wanted); err != nil {
		return module.Plan{}, err
	}
	index, err := from.Index(ctx)
	if err != nil {
		return module.Plan{}, err
	}
	dir, err := helmPath(ctx, c, helmPlace{"HELM_REPOSITORY_CACHE", "CACHE", "~/.cache", "repository"})
	if err != nil {
		return module.Plan{}, err
	}
	plan, err := planRepositories(ctx, c, file, all, []chart.Repository{wanted})
	if err != nil {
		return plan, err
	}
	cached, err := planQuietly(ctx, c, path.Join(dir, wanted.Name+"-index.yaml"), index)
	plan.Files = append(cached.Files, plan.Files...)
	return plan, err
}

func planRepositories(ctx context.Context, c *module.Call, file string, all chart.Repositories, added []chart.Repository) (module.Plan, error) {
	text, err := all.Replacing(c.Args.String("name"), added...)
	if err != nil {
		return module.Plan{}, err
	}
	return planQuietly(ctx, c, file, text)
}

// planQuietly is for a file that holds secrets, and so has no diff and only one reader.
func planQuietly(ctx context.Context, c *module.Call, file string, text []byte) (module.Plan, error) {
	quiet := *c
	quiet.Diff = false
	return fileplan.PlanFile(ctx, &quiet, file, text, "0600")
}

// helmPlace is one of Helm's files: the variable that names it, its kind of home with that home's default, and its name there.
type helmPlace struct{ variable, kind, home, name string }

func helmPath(ctx context.Context, c *module.Call, place helmPlace) (string, error) {
	variable := func(name string) string {
		if c.Env.IsLocal() {
			return cmp.Or(c.Host.Environment()[name], os.Getenv(name))
		}
		return c.Host.Environment()[name]
	}
	userHome := cmp.Or(variable("XDG_"+place.kind+"_HOME"), place.home)
	helmHome := cmp.Or(variable("HELM_"+place.kind+"_HOME"), path.Join(userHome, "helm"))
	return c.Host.Expand(ctx, cmp.Or(variable(place.variable), path.Join(helmHome, place.name)))
}

func hostRepositories(ctx context.Context, c *module.Call) (file string, all chart.Repositories, err error) {
	file, err = helmPath(ctx, c, helmPlace{"HELM_REPOSITORY_CONFIG", "CONFIG", "~/.config", "repositories.yaml"})
	if err != nil {
		return file, all, err
	}
	text, err := readOnHost(ctx, c, file)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return file, all, err
	}
	all, err = chart.ParseRepositories(file, text)
	for _, repository := range all.List {
		c.Env.Secrets().Add(repository.Password)
	}
	return file, all, err
}

// findRepository looks among the run's own, then in Helm's list on the task's host, and then in that on the control machine.
func (cs *clusters) findRepository(ctx context.Context, c *module.Call, name string) (_ chart.Repository, found bool, err error) {
	if declared, found := cs.helm.repositories.Load(keyOfRepository(c, name)); found {
		return declared.(chart.Repository), true, nil
	}
	if c.Host == nil && !c.Env.IsLocal() && c.Args.Bool("on_host") {
		return chart.Repository{}, false, value.ErrUnknown
	}
	if c.Host != nil && c.Args.Bool("on_host") {
		_, all, err := hostRepositories(ctx, c)
		if repository, found := all.Find(name); found || err != nil {
			return repository, found, err
		}
	}
	text, err := os.ReadFile(chart.UserRepositoriesFile())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return chart.Repository{}, false, err
	}
	all, err := chart.ParseRepositories(chart.UserRepositoriesFile(), text)
	repository, found := all.Find(name)
	return repository, found, err
}

// useRepository points a source at a repository. The task's own login and authority come first.
func useRepository(c *module.Call, s *chart.Source, repository chart.Repository) error {
	hidePassword(c, repository.URL)
	c.Env.Secrets().Add(repository.Password)
	s.Repository = repository.URL
	s.SkipVerify = s.SkipVerify || repository.SkipVerify
	s.PassCredentials = s.PassCredentials || repository.PassCredentials
	if s.Username == "" {
		s.Username = repository.Username
		s.Password = repository.Password
	}
	if repository.CertFile != "" {
		return module.NotSupported("the repository " + repository.Name + " wants a client certificate, which runner cannot send")
	}
	if s.CA != "" || repository.CAFile == "" {
		return nil
	}
	pem, err := readFile(c, repository.CAFile)
	s.CA = string(pem)
	return err
}
