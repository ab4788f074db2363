package client

import (
	"context"
	"errors"
	"slices"

	"golang.org/x/sync/errgroup"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/version"
	"k8s.io/client-go/discovery"

	"github.com/runner/runner/internal/kube"
)

// Capabilities returns the server's version, and each "group/version" and "group/version/Kind" that it serves or a check has predicted.
func (c *Client) Capabilities(ctx context.Context) (kubeVersion string, served []string, err error) {
	expiries := c.kinds.expiries.Load()
	c.capabilities.Forget(expiries - 1)
	ask := func() (capabilities, error) { return c.askCapabilities(ctx) }
	found, err := c.capabilities.Get(expiries, ask)
	if err != nil {
		c.capabilities.Forget(expiries)
	}
	if errors.Is(err, context.Canceled) {
		found, err = ask() // it may be another task that was cancelled
	}
	served = slices.Clone(found.served)
	for _, crd := range c.PredictedOfKind(kube.CRDRef("")) {
		if crd.Object != nil {
			served = append(served, kube.ServedBy([]*kube.Object{crd.Object})...)
		}
	}
	return found.kubeVersion, slices.Compact(slices.Sorted(slices.Values(served))), err
}

// capabilities are shared by all tasks until the cluster's kinds expire.
type capabilities struct {
	kubeVersion string
	served      []string
}

func (c *Client) askCapabilities(ctx context.Context) (found capabilities, err error) {
	var asking errgroup.Group
	asking.Go(func() error {
		info, err := Retry(ctx, c, kube.Ref{Kind: "The server's version"}, func(ctx context.Context) (*version.Info, error) {
			return c.discovery.ServerVersionWithContext(ctx)
		})
		if err == nil {
			found.kubeVersion = info.GitVersion
		}
		return err
	})
	asking.Go(func() (err error) {
		found.served, err = Retry(ctx, c, kube.Ref{Kind: "The server's list of APIs"}, c.servedAPIs)
		return err
	})
	err = asking.Wait()
	return found, err
}

func (c *Client) servedAPIs(ctx context.Context) (served []string, err error) {
	_, lists, err := c.discovery.ServerGroupsAndResourcesWithContext(ctx)
	// A group whose server is down is still there; a chart must not drop its objects for that.
	if down, partly := errors.AsType[*discovery.ErrGroupDiscoveryFailed](err); partly {
		for group := range down.Groups {
			served = append(served, group.String())
		}
	} else if err != nil {
		return nil, err
	}
	for _, list := range lists {
		served = append(served, list.GroupVersion)
		for _, resource := range list.APIResources {
			served = append(served, list.GroupVersion+"/"+resource.Kind)
		}
	}
	return served, nil
}

// Discovered reports whether discovery lists an API version. what names it in an error.
func (c *Client) Discovered(ctx context.Context, what kube.Ref, apiVersion string) (bool, error) {
	groups, err := Retry(ctx, c, what, func(context.Context) (*metav1.APIGroupList, error) { return c.discovery.ServerGroups() })
	if err != nil {
		return false, err
	}
	return slices.Contains(metav1.ExtractGroupVersions(groups), apiVersion), nil
}
