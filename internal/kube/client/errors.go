package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"
)

// The API server gives the refusals below no code or cause of their own. This file is the one place that reads its words.

func says(err error, phrases ...string) bool {
	return err != nil && slices.ContainsFunc(phrases, func(phrase string) bool { return strings.Contains(err.Error(), phrase) })
}

// isWebhookDown also covers a webhook's old pod after a rollout, which answers for a moment after its token was revoked.
func isWebhookDown(err error) bool {
	return says(err, "failed calling webhook", "conversion webhook", "denied the request: Unauthorized\n")
}

// IsMalformed reports a manifest that does not fit the schema, which comes back as a 500.
func IsMalformed(err error) bool { return says(err, "typed patch object", "cannot unmarshal") }

// IsImmutable reports a change that takes a new object.
func IsImmutable(err error) bool {
	return apierrors.IsInvalid(err) && says(err, "immutable", "cannot change roleRef", "may not change", "updates to statefulset spec")
}

// IsAllocated reports an address or a port that another object holds.
func IsAllocated(err error) bool { return says(err, "already allocated") }

// IsDenied reports the refusal of a policy or a webhook.
func IsDenied(err error) bool { return says(err, "denied") }

// IsUnserved reports a request for a kind that this API server does not know.
func IsUnserved(err error) bool {
	return apierrors.IsNotFound(err) && says(err, "could not find the requested resource")
}

// IsOtherUID reports that an object is no longer the one that a precondition names.
func IsOtherUID(err error) bool { return apierrors.IsConflict(err) && says(err, "UID") }

// IsExclusive reports a cause that is about two fields which exclude each other.
func IsExclusive(cause metav1.StatusCause) bool {
	return cause.Type == metav1.CauseTypeForbidden ||
		strings.Contains(cause.Message, "may not be specified when") || strings.Contains(cause.Message, "may not have more than one")
}

// cannotDryRun reports that the server will not say: a webhook is down, or the credentials may only read.
func cannotDryRun(err error) bool {
	readOnly := apierrors.IsForbidden(err) && says(err, "cannot patch", "cannot create")
	return readOnly || isWebhookDown(err) || apierrors.IsAlreadyExists(err) || says(err, "does not support dry run")
}

// CausesOf returns the faults for which the server finds an object invalid.
func CausesOf(err error) []metav1.StatusCause {
	var status apierrors.APIStatus
	if !apierrors.IsInvalid(err) || !errors.As(err, &status) || status.Status().Details == nil {
		return nil
	}
	return status.Status().Details.Causes
}

// IsTransient reports a failure that may pass.
func IsTransient(err error) bool {
	var status apierrors.APIStatus
	if !errors.As(err, &status) {
		return isConnectionLost(err)
	}
	code := status.Status().Code
	serverFault := code >= http.StatusInternalServerError && !IsMalformed(err)
	return serverFault || code == http.StatusTooManyRequests || apierrors.IsConflict(err) || isWebhookDown(err)
}

func isConnectionLost(err error) bool {
	// A "remote error" is the server's refusal of our certificate.
	if network, ok := errors.AsType[*net.OpError](err); ok && network.Op != "remote error" {
		return true
	}
	cutShort := errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || utilnet.IsProbableEOF(err)
	return cutShort || errors.Is(err, context.DeadlineExceeded) || utilnet.IsHTTP2ConnectionLost(err) ||
		says(err, "connect failed", "TLS handshake timeout", "stream error")
}

// unreachableError is the failure of a server that has never answered.
type unreachableError struct {
	cluster string
	cause   error
}

func (e *unreachableError) Error() string {
	return fmt.Sprintf("cannot reach %s: %v", e.cluster, e.cause)
}
func (e *unreachableError) Unwrap() error { return e.cause }

// JoinDistinct says each failure once, and once that a cluster cannot be reached, whichever objects were asked for.
func JoinDistinct(errs []error) error {
	var distinct []error
	seen := map[string]bool{}
	for _, err := range errs {
		if err == nil {
			continue
		}
		key := err.Error()
		if unreachable, ok := errors.AsType[*unreachableError](err); ok {
			key = unreachable.cluster
		}
		if !seen[key] {
			distinct = append(distinct, err)
		}
		seen[key] = true
	}
	return errors.Join(distinct...)
}
