package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/dynamic"

	"github.com/runner/runner/internal/concurrent/pause"
	"github.com/runner/runner/internal/kube"
)

const (
	leaseName     = "runner"
	leaseDuration = 15 * time.Second
	renewEvery    = 3 * time.Second
	// processAnnotation lets a run on the same machine see at once that the holder is dead.
	processAnnotation = "runner.io/process"
)

type lease struct {
	mu   sync.Mutex
	held atomic.Bool
	// contended says that another run had it first.
	contended atomic.Bool
	stop      func()
	lost      atomic.Pointer[error]
}

// newHolder names a run, for the people who wait for its lease.
func newHolder() string {
	machine, _ := os.Hostname()
	return fmt.Sprintf("%s@%s pid %d (%s)", cmp.Or(os.Getenv("USER"), "uid "+strconv.Itoa(os.Getuid())),
		machine, os.Getpid(), rand.Text()[:6])
}

// HasLease reports whether TakeLease has succeeded.
func (c *Cluster) HasLease() bool { return c.lease.held.Load() }

// WaitedForLease reports whether another run has had the lease while this one wanted it.
func (c *Cluster) WaitedForLease() bool { return c.lease.contended.Load() }

// CheckLease fails once another run has taken the lease.
func (c *Cluster) CheckLease() error {
	if lost := c.lease.lost.Load(); lost != nil {
		return *lost
	}
	return nil
}

func (l *lease) release() {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stop != nil {
		l.stop()
	}
	l.stop = nil
	l.held.Store(false)
}

// processSpace is equal for processes that can see each other's ids; empty where that cannot be told.
func processSpace() string {
	boot, errBoot := os.ReadFile("/proc/sys/kernel/random/boot_id")
	space, errSpace := os.Readlink("/proc/self/ns/pid")
	if errBoot != nil || errSpace != nil {
		return ""
	}
	return strings.TrimSpace(string(boot)) + " " + space + " "
}

func holderIsDead(o *kube.Object) bool {
	text, here := strings.CutPrefix(o.GetAnnotations()[processAnnotation], processSpace())
	pid, err := strconv.Atoi(text)
	return here && processSpace() != "" && err == nil && pid > 0 && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

// TakeLease takes the cluster's lease until the session ends, waiting for another run if need be.
// What was read before that may be stale. A check takes none.
func (c *Client) TakeLease(ctx context.Context) error {
	if c.InCheckMode() {
		return nil
	}
	c.lease.mu.Lock()
	defer c.lease.mu.Unlock()
	if c.lease.held.Load() {
		return c.CheckLease()
	}
	ref := kube.Ref{APIVersion: "coordination.k8s.io/v1", Kind: "Lease", Namespace: c.RecordNamespace, Name: leaseName}
	api, ref, err := c.Locate(ctx, ref)
	if err != nil {
		return err
	}
	err = c.acquire(ctx, api, ref, c.session.holder)
	switch {
	case apierrors.IsForbidden(err):
		c.Progress("going on without the lease, which these credentials may not take")
	case apierrors.IsNotFound(err):
		return fmt.Errorf("%w. The namespace in kube_record_namespace must exist", err)
	case err != nil:
		return err
	default:
		c.lease.stop = c.keepLease(api, c.session.holder)
	}
	c.lease.held.Store(true)
	return nil
}

func leaseFor(ref kube.Ref, holder string) *kube.Object {
	now := metav1.NowMicro().UTC().Format(metav1.RFC3339Micro)
	return &kube.Object{Object: map[string]any{
		"apiVersion": ref.APIVersion, "kind": ref.Kind,
		"metadata": map[string]any{
			"name": ref.Name, "annotations": map[string]any{processAnnotation: processSpace() + strconv.Itoa(os.Getpid())},
		},
		"spec": map[string]any{
			"holderIdentity": holder, "leaseDurationSeconds": int64(leaseDuration.Seconds()), "acquireTime": now, "renewTime": now,
		},
	}}
}

// sighting is a version of the lease, and when it was first seen.
type sighting struct {
	version string
	since   time.Time
}

func (c *Client) acquire(ctx context.Context, api dynamic.ResourceInterface, ref kube.Ref, holder string) error {
	start := time.Now()
	var seen sighting
	for {
		other, err := Retry(ctx, c, ref, func(ctx context.Context) (string, error) { return tryLease(ctx, api, ref, holder, &seen) })
		if err != nil || other == "" {
			return err
		}
		c.lease.contended.Store(true)
		if time.Since(start) > c.Timeout {
			return fmt.Errorf("another run is changing this cluster: %s holds the %s. "+
				"Try again when it is done; a dead run's lease expires in %s", other, ref, leaseDuration)
		}
		c.Progress(fmt.Sprintf("waiting for the %s, held by %s", ref, other))
		if err := pause.For(ctx, 250*time.Millisecond); err != nil {
			return err
		}
	}
}

// tryLease takes the lease, or says who else holds it.
func tryLease(ctx context.Context, api dynamic.ResourceInterface, ref kube.Ref, holder string, seen *sighting) (other string, err error) {
	mine := leaseFor(ref, holder)
	if _, err := api.Create(ctx, mine, metav1.CreateOptions{}); !apierrors.IsAlreadyExists(err) {
		return "", err
	}
	current, err := api.Get(ctx, ref.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) {
		return "a run that has just ended", nil
	}
	if err != nil {
		return "", err
	}
	if current.GetResourceVersion() != seen.version {
		*seen = sighting{current.GetResourceVersion(), time.Now()}
	}
	other = kube.TextAt(current.Object, "spec", "holderIdentity")
	if other != "" && other != holder && !expired(current, seen.since) {
		return other, nil
	}
	mine.SetResourceVersion(seen.version)
	_, err = api.Update(ctx, mine, metav1.UpdateOptions{})
	return "", err
}

// expired does not trust the two clocks alone: the lease must also have been seen to miss a renewal.
func expired(o *kube.Object, unchangedSince time.Time) bool {
	seconds, _ := kube.At(o.Object, "spec", "leaseDurationSeconds").(int64)
	duration := time.Duration(seconds) * time.Second
	watched := time.Since(unchangedSince)
	renewed, _ := time.Parse(time.RFC3339Nano, kube.TextAt(o.Object, "spec", "renewTime"))
	return holderIsDead(o) || watched > duration || time.Since(renewed) > duration && watched > renewEvery+time.Second
}

// keepLease renews in the background. The function that it returns stops that, and frees the lease.
func (c *Client) keepLease(api dynamic.ResourceInterface, holder string) func() {
	ctx, cancel := context.WithCancel(context.Background())
	ifMine := func(ctx context.Context, act func(context.Context, *kube.Object) error) {
		ctx, cancel := context.WithTimeout(ctx, renewEvery)
		defer cancel()
		current, err := api.Get(ctx, leaseName, metav1.GetOptions{})
		if err == nil && kube.TextAt(current.Object, "spec", "holderIdentity") == holder {
			_ = act(ctx, current)
		} else if err == nil || apierrors.IsNotFound(err) {
			c.lease.lost.Store(new(errors.New("this run lost the cluster's lease to another, so it writes no more")))
		}
	}
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause.For(ctx, renewEvery) == nil {
			ifMine(ctx, func(ctx context.Context, current *kube.Object) error {
				kube.MapAt(current.Object, "spec")["renewTime"] = metav1.NowMicro().UTC().Format(metav1.RFC3339Micro)
				_, err := api.Update(ctx, current, metav1.UpdateOptions{})
				return err
			})
		}
	})
	return func() {
		cancel()
		renewing.Wait()
		ifMine(context.Background(), func(ctx context.Context, current *kube.Object) error {
			return api.Delete(ctx, leaseName, *metav1.NewRVDeletionPrecondition(current.GetResourceVersion()))
		})
	}
}
