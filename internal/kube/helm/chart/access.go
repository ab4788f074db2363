package chart

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/runner/runner/internal/source/download"
)

// maxDownload has room for the index of the largest public repositories.
const maxDownload = 128 << 20

// Access is how to get into a repository or registry.
type Access struct {
	Username, Password string
	// PassCredentials also gives the login to other hosts, which an index or a dependency names.
	PassCredentials bool
	download.Trust
	PlainHTTP bool
}

// fetch sends the login only to the scheme, host and port of home.
func (a Access) fetch(ctx context.Context, request download.Request, home string) ([]byte, error) {
	request.Trust, request.Limit = a.Trust, maxDownload
	request.Login = func(address *url.URL) (user, password string) {
		own, err := url.Parse(home)
		isHome := err == nil && own.Scheme == address.Scheme && own.Host == address.Host
		if !isHome && !a.PassCredentials {
			return "", ""
		}
		return a.Username, a.Password
	}
	data, err := download.Get(ctx, request)
	refusal, refused := errors.AsType[*download.StatusError](err)
	if refused && (refusal.Code == http.StatusUnauthorized || refusal.Code == http.StatusForbidden) {
		return nil, fmt.Errorf("%w. Check repo_username and repo_password", err)
	}
	return data, err
}
