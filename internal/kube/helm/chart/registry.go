package chart

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/remote/transport"

	"github.com/runner/runner/internal/source/download"
)

// chartLayer is the media type of a chart's archive in a registry.
const chartLayer = "application/vnd.cncf.helm.chart.content.v1.tar+gzip"

// splitOCI takes oci://host/path:tag@digest apart.
func splitOCI(ref string) (repository, tag, manifest string) {
	repository, manifest, _ = strings.Cut(strings.TrimPrefix(ref, "oci://"), "@")
	if colon := strings.LastIndex(repository, ":"); colon > strings.LastIndex(repository, "/") {
		repository, tag = repository[:colon], repository[colon+1:]
	}
	return repository, tag, manifest
}

// A tag cannot hold a plus sign, so Helm writes an underscore.
func versionOfTag(tag string) string { return strings.ReplaceAll(tag, "_", "+") }

func (s Source) pull(ctx context.Context) ([]byte, error) {
	ref := s.Ref
	if !isOCI(ref) {
		ref = strings.TrimRight(s.Repository, "/") + "/" + ref
	}
	ctx, cancel := context.WithTimeout(ctx, download.Timeout)
	defer cancel()
	data, err := s.pullRef(ctx, ref)
	switch {
	case hasStatus(err, http.StatusUnauthorized):
		return nil, fmt.Errorf("the registry refuses %s. Check the name, and repo_username and repo_password", ref)
	case hasStatus(err, http.StatusNotFound):
		return nil, fmt.Errorf("the registry has no chart %s", ref)
	case err != nil:
		return nil, fmt.Errorf("the chart %s: %w", ref, err)
	}
	return data, nil
}

func hasStatus(err error, code int) bool {
	refusal, ok := errors.AsType[*transport.Error](err)
	return ok && refusal.StatusCode == code
}

func (s Source) pullRef(ctx context.Context, ref string) ([]byte, error) {
	path, tag, manifest := splitOCI(ref)
	nameOptions := []name.Option{name.StrictValidation}
	if s.PlainHTTP {
		nameOptions = append(nameOptions, name.Insecure)
	}
	repository, err := name.NewRepository(path, nameOptions...)
	if err != nil {
		return nil, err
	}
	connections, err := s.Transport()
	if err != nil {
		return nil, err
	}
	defer connections.CloseIdleConnections()
	login := remote.WithAuthFromKeychain(authn.DefaultKeychain)
	if s.Username != "" {
		login = remote.WithAuth(&authn.Basic{Username: s.Username, Password: s.Password})
	}
	puller, err := remote.NewPuller(login, remote.WithTransport(schemeGuard{connections, s.PlainHTTP}))
	if err != nil {
		return nil, err
	}
	if manifest != "" {
		return pullArchive(ctx, puller, repository.Digest(manifest))
	}
	if tag != "" {
		s.Version = versionOfTag(tag)
	}
	if tag != "" || isExact(s.Version) {
		data, err := pullArchive(ctx, puller, repository.Tag(strings.ReplaceAll(s.Version, "+", "_")))
		if !hasStatus(err, http.StatusNotFound) {
			return data, err
		}
	}
	versions, err := puller.List(ctx, repository)
	if err != nil {
		return nil, err
	}
	for i, tag := range versions {
		versions[i] = versionOfTag(tag)
	}
	version, err := pickVersion(s.Version, versions)
	if err != nil {
		return nil, err
	}
	return pullArchive(ctx, puller, repository.Tag(strings.ReplaceAll(version, "+", "_")))
}

// pullArchive has the library compare what it reads with the manifest's digest.
func pullArchive(ctx context.Context, puller *remote.Puller, ref name.Reference) ([]byte, error) {
	found, err := puller.Get(ctx, ref)
	if err != nil {
		return nil, err
	}
	image, err := found.Image()
	if err != nil {
		return nil, err
	}
	layers, err := image.Layers()
	if err != nil {
		return nil, err
	}
	for _, layer := range layers {
		if mediaType, _ := layer.MediaType(); mediaType == chartLayer {
			body, err := layer.Compressed()
			if err != nil {
				return nil, err
			}
			defer body.Close()
			return download.ReadAll(body, "its archive", maxDownload)
		}
	}
	return nil, errors.New("it is an image or another artifact, not a chart")
}

// schemeGuard stops the library from falling back to HTTP, with the login, as it would for any private address.
type schemeGuard struct {
	next      http.RoundTripper
	plainHTTP bool
}

func (g schemeGuard) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Scheme == "http" && !g.plainHTTP {
		return nil, errors.New("a registry without TLS needs plain_http = true")
	}
	return g.next.RoundTrip(request)
}
