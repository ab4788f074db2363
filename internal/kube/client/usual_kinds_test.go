package client

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/internal/kube"
)

func TestOnlyTheExactNameOfAUsualKindSparesDiscovery(t *testing.T) {
	for ref, want := range map[kube.Ref]string{
		{APIVersion: "v1", Kind: "ServiceAccount"}:                         "/v1, Resource=serviceaccounts true",
		{APIVersion: "v1", Kind: "Node"}:                                   "/v1, Resource=nodes false",
		{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "ClusterRole"}:  "rbac.authorization.k8s.io/v1, Resource=clusterroles false",
		{APIVersion: "apps/v1", Kind: "StatefulSet"}:                       "apps/v1, Resource=statefulsets true",
		{APIVersion: "v1", Kind: "Endpoints"}:                              "",
		{APIVersion: "v1", Kind: "pod"}:                                    "",
		{APIVersion: "v1", Kind: "Deployment"}:                             "",
		{APIVersion: "rbac.authorization.k8s.io/v1beta1", Kind: "Role"}:    "",
		{APIVersion: "serving.knative.dev/v1", Kind: "Service", Name: "x"}: "",
	} {
		got := ""
		if k, isUsual := usualKind(ref); isUsual {
			got = fmt.Sprint(k.resource, " ", k.namespaced)
		}
		assert.Equal(t, want, got, ref)
	}
}

func TestWhichKindsACRDMayBring(t *testing.T) {
	for ref, want := range map[kube.Ref]bool{
		{APIVersion: "batch/v1", Kind: "Job"}:                           false,
		{APIVersion: "rbac.authorization.k8s.io/v1", Kind: "Role"}:      false,
		{APIVersion: "gateway.networking.k8s.io/v1", Kind: "HTTPRoute"}: true,
		{APIVersion: "metallb.io/v1beta1", Kind: "IPAddressPool"}:       true,
	} {
		assert.Equal(t, want, MayBeCustom(ref), ref)
	}
}
