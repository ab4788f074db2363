package release

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/helm/chart"
	"github.com/runner/runner/internal/kube/manifest"
)

// helmRecords is what the helm program has stored about a release of the same name.
type helmRecords struct {
	// secrets are deleted after a take-over, or "helm uninstall" would still delete the objects.
	secrets []*kube.Change
	// revision is the latest; 0 if Helm has uninstalled it. manifest is that revision's.
	revision int
	manifest string
}

func (r *Release) findHelm(ctx context.Context) (found helmRecords, err error) {
	var refs []kube.Ref
	var latest *kube.Object
	secrets := kube.Ref{APIVersion: "v1", Kind: "Secret", Namespace: r.Namespace}
	err = r.Cluster.Each(ctx, secrets, "owner=helm,name="+r.Name, "", func(secret *kube.Object) {
		refs = append(refs, kube.RefOf(secret))
		if revision, _ := strconv.Atoi(secret.GetLabels()["version"]); revision > found.revision {
			found.revision, latest = revision, secret
		}
	})
	if err != nil || latest == nil || latest.GetLabels()["status"] == "uninstalled" {
		return helmRecords{}, err
	}
	found.manifest = manifestOf(latest)
	found.secrets, err = r.Cluster.PlanDelete(ctx, refs)
	return found, err
}

// manifestOf unpacks Helm's record: JSON, gzipped, and base64 twice.
func manifestOf(secret *kube.Object) string {
	text, _, _ := unstructured.NestedString(secret.Object, "data", "release")
	decoded, _ := base64.StdEncoding.DecodeString(text)
	var release struct{ Manifest string }
	if unpacked, err := gzip.NewReader(base64.NewDecoder(base64.StdEncoding, bytes.NewReader(decoded))); err == nil {
		_ = json.NewDecoder(unpacked).Decode(&release)
	}
	return release.Manifest
}

// leftBehind warns of the objects that Helm installed and the chart no longer renders, since no record will have them.
func (h helmRecords) leftBehind(r *Release, rendered []*kube.Object) []string {
	var names []string
	for _, o := range chart.ObjectsOf(h.manifest) {
		ref := kube.RefOf(manifest.InNamespace(o, r.Namespace))
		if !slices.ContainsFunc(rendered, func(other *kube.Object) bool { return kube.RefOf(other).Identity() == ref.Identity() }) {
			names = append(names, ref.String())
		}
	}
	if len(names) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("Helm's release %s had objects that the chart does not render now. They are left as they are: %s",
		r, strings.Join(names, ", "))}
}
