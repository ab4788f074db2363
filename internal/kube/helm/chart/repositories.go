package chart

import (
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"

	"helm.sh/helm/v4/pkg/helmpath"
	"sigs.k8s.io/yaml"
)

// Repository is one that has a name, as from helm repo add.
type Repository struct {
	Name            string `json:"name"`
	URL             string `json:"url"`
	Username        string `json:"username"`
	Password        string `json:"password"`
	CertFile        string `json:"certFile"`
	KeyFile         string `json:"keyFile"`
	CAFile          string `json:"caFile"`
	SkipVerify      bool   `json:"insecure_skip_tls_verify"`
	PassCredentials bool   `json:"pass_credentials_all"`
}

// Repositories is Helm's file of them.
type Repositories struct {
	APIVersion string       `json:"apiVersion"`
	Generated  string       `json:"generated,omitempty"`
	List       []Repository `json:"repositories"`
}

// UserRepositoriesFile is where the helm program keeps them for this machine's user.
func UserRepositoriesFile() string {
	if file := os.Getenv("HELM_REPOSITORY_CONFIG"); file != "" {
		return file
	}
	return helmpath.ConfigPath("repositories.yaml")
}

// ParseRepositories reads the file, which may be empty.
func ParseRepositories(file string, text []byte) (all Repositories, err error) {
	if yaml.Unmarshal(text, &all) != nil {
		return all, fmt.Errorf("%s is not Helm's list of repositories", file) // the parser's message may quote a password
	}
	return all, nil
}

// Find returns the repository of a name.
func (all Repositories) Find(name string) (_ Repository, found bool) {
	i := slices.IndexFunc(all.List, func(r Repository) bool { return r.Name == name })
	if i < 0 {
		return Repository{}, false
	}
	return all.List[i], true
}

// Replacing returns the file's text with others in the place of the repository of a name.
func (all Repositories) Replacing(name string, others ...Repository) ([]byte, error) {
	kept := slices.DeleteFunc(slices.Clone(all.List), func(r Repository) bool { return r.Name == name })
	all.List = append(kept, others...)
	return yaml.Marshal(all)
}

var inRepository = regexp.MustCompile(`^(\w[-\w.]*)/(\w[-\w.]*)$`)

// SplitRef takes REPOSITORY/CHART apart.
func SplitRef(ref string) (repository, name string, ok bool) {
	match := inRepository.FindStringSubmatch(ref)
	if match == nil {
		return "", "", false
	}
	return match[1], match[2], true
}

// Index fetches the index of the source's repository, and makes sure that it is one.
func (s Source) Index(ctx context.Context) ([]byte, error) {
	text, _, err := s.fetchIndex(ctx)
	return text, err
}
