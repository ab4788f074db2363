package kube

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
	stop func()
	lost atomic.Pointer[error]
}

// newHolder names a run, for the people who wait for its lease.
func newHolder() string {
	machine, _ := os.Hostname()
	return fmt.Sprintf("%s@%s pid %d (%s)", cmp.Or(os.Getenv("USER"), "uid "+strconv.Itoa(os.Getuid())),
		machine, os.Getpid(), rand.Text()[:6])
}

func (l *lease) check() error {
	if lost := l.lost.Load(); lost != nil {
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

func holderIsDead(o *Object) bool {
	text, here := strings.CutPrefix(o.GetAnnotations()[processAnnotation], processSpace())
	pid, err := strconv.Atoi(text)
	return here && processSpace() != "" && err == nil && pid > 0 && errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

// lock takes the cluster's lease until the session ends, waiting for another run if need be.
// What was read before that may be stale. A check takes none.
func (c *Client) lock(ctx context.Context) error {
	if c.Predictions != nil {
		return nil
	}
	c.lease.mu.Lock()
	defer c.lease.mu.Unlock()
	if c.lease.held.Load() {
		return c.lease.check()
	}
	api, ref, err := c.locate(ctx, Ref{"coordination.k8s.io/v1", "Lease", c.RecordNamespace, leaseName})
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

func leaseFor(ref Ref, holder string) *Object {
	now := metav1.NowMicro().UTC().Format(metav1.RFC3339Micro)
	return &Object{Object: map[string]any{
		"apiVersion": ref.APIVersion, "kind": ref.Kind,
		"metadata": map[string]any{
			"name": ref.Name, "annotations": map[string]any{processAnnotation: processSpace() + strconv.Itoa(os.Getpid())},
		},
		"spec": map[string]any{
			"holderIdentity": holder, "leaseDurationSeconds": int64(leaseDuration.Seconds()), "acquireTime": now, "renewTime": now,
		},
	}}
}

func (c *Client) acquire(ctx context.Context, api dynamic.ResourceInterface, ref Ref, holder string) error {
	start := time.Now()
	seenVersion := ""
	seenAt := time.Time{}
	for {
		other, err := retry(ctx, c, ref, func(ctx context.Context) (string, error) {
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
			if current.GetResourceVersion() != seenVersion {
				seenVersion, seenAt = current.GetResourceVersion(), time.Now()
			}
			if other := textAt(current.Object, "spec", "holderIdentity"); other != "" && other != holder && !expired(current, seenAt) {
				return other, nil
			}
			mine.SetResourceVersion(seenVersion)
			_, err = api.Update(ctx, mine, metav1.UpdateOptions{})
			return "", err
		})
		if err != nil || other == "" {
			return err
		}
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

// expired does not trust the two clocks alone: the lease must also have been seen to miss a renewal.
func expired(o *Object, unchangedSince time.Time) bool {
	seconds, _ := at(o.Object, "spec", "leaseDurationSeconds").(int64)
	duration := time.Duration(seconds) * time.Second
	watched := time.Since(unchangedSince)
	renewed, _ := time.Parse(time.RFC3339Nano, textAt(o.Object, "spec", "renewTime"))
	return holderIsDead(o) || watched > duration || time.Since(renewed) > duration && watched > renewEvery+time.Second
}

// keepLease renews in the background. The function that it returns stops that, and frees the lease.
func (c *Client) keepLease(api dynamic.ResourceInterface, holder string) func() {
	ctx, cancel := context.WithCancel(context.Background())
	ifMine := func(ctx context.Context, act func(context.Context, *Object) error) {
		ctx, cancel := context.WithTimeout(ctx, renewEvery)
		defer cancel()
		current, err := api.Get(ctx, leaseName, metav1.GetOptions{})
		if err == nil && textAt(current.Object, "spec", "holderIdentity") == holder {
			_ = act(ctx, current)
		} else if err == nil || apierrors.IsNotFound(err) {
			c.lease.lost.Store(new(errors.New("this run lost the cluster's lease to another, so it writes no more")))
		}
	}
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for pause.For(ctx, renewEvery) == nil {
			ifMine(ctx, func(ctx context.Context, current *Object) error {
				mapAt(current.Object, "spec")["renewTime"] = metav1.NowMicro().UTC().Format(metav1.RFC3339Micro)
				_, err := api.Update(ctx, current, metav1.UpdateOptions{})
				return err
			})
		}
	})
	return func() {
		cancel()
		renewing.Wait()
		ifMine(context.Background(), func(ctx context.Context, current *Object) error {
			return api.Delete(ctx, leaseName, *metav1.NewRVDeletionPrecondition(current.GetResourceVersion()))
		})
	}
}
