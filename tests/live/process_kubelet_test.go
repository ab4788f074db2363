//go:build live

package live

import (
	"context"
	"fmt"
	"strings"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
)

// missingTag marks an image that no registry has.
const missingTag = ":missing"

// processKubelet stands in for the kubelets of a processCluster. It runs a pod as a process if it has
// an archive of its image. Any other pod is only reported as running, a second after it was made.
type processKubelet struct {
	cluster  *processCluster
	archives map[string]string // by image
	reach    []string          // the API servers that pods can dial
	running  map[types.UID]*podProcess
}

func (k *processKubelet) run(ctx context.Context) {
	k.running = map[types.UID]*podProcess{}
	for ; ctx.Err() == nil; time.Sleep(400 * time.Millisecond) {
		pods, err := k.cluster.client.CoreV1().Pods("").List(ctx, metav1.ListOptions{})
		for i := 0; err == nil && i < len(pods.Items); i++ {
			if _, ours := k.cluster.nodes.Load(pods.Items[i].Spec.NodeName); !ours {
				continue
			}
			if err := k.sync(ctx, &pods.Items[i]); err != nil && ctx.Err() == nil {
				k.cluster.t.Logf("pod %s, to be tried again: %v", pods.Items[i].Name, err)
			}
		}
	}
	for _, process := range k.running {
		process.stop()
	}
}

func (k *processKubelet) sync(ctx context.Context, pod *corev1.Pod) (err error) {
	api := k.cluster.client.CoreV1().Pods(pod.Namespace)
	process, image := k.running[pod.UID], pod.Spec.Containers[0].Image
	if process != nil && (pod.DeletionTimestamp != nil || process.exited()) {
		process.stop()
		delete(k.running, pod.UID)
		process = nil
	}
	ready := time.Since(pod.CreationTimestamp.Time) > time.Second
	switch {
	case pod.DeletionTimestamp != nil:
		return api.Delete(ctx, pod.Name, metav1.DeleteOptions{
			GracePeriodSeconds: new(int64(0)), Preconditions: metav1.NewUIDPreconditions(string(pod.UID)),
		})
	case strings.HasSuffix(image, missingTag):
		ready = false
	case k.archives[image] != "" && process == nil:
		ready = false
		process, err = k.start(ctx, pod)
		if err != nil {
			return err
		}
		k.running[pod.UID] = process
	case process != nil:
		ready = process.ready(pod.Spec.Containers[0])
		if err := k.serve(ctx, pod, process); err != nil {
			return err
		}
	}
	if len(pod.Status.ContainerStatuses) > 0 && pod.Status.ContainerStatuses[0].Ready == ready {
		return nil
	}
	setStatus(pod, ready)
	_, err = api.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func setStatus(pod *corev1.Pod, ready bool) {
	status := corev1.ConditionTrue
	state := corev1.ContainerState{Running: &corev1.ContainerStateRunning{StartedAt: metav1.Now()}}
	pod.Status.Phase, pod.Status.PodIP, pod.Status.PodIPs = corev1.PodRunning, podAddress, nil
	if !ready {
		pod.Status.Phase, status = corev1.PodPending, corev1.ConditionFalse
		state = corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}}
		if strings.HasSuffix(pod.Spec.Containers[0].Image, missingTag) {
			state.Waiting.Reason = "ImagePullBackOff"
		}
	}
	pod.Status.Conditions = []corev1.PodCondition{
		{Type: corev1.PodScheduled, Status: corev1.ConditionTrue},
		{Type: corev1.PodReady, Status: status, LastTransitionTime: metav1.Now()},
	}
	pod.Status.ContainerStatuses = nil
	for _, container := range pod.Spec.Containers {
		pod.Status.ContainerStatuses = append(pod.Status.ContainerStatuses,
			corev1.ContainerStatus{Name: container.Name, Image: container.Image, Ready: ready, State: state})
	}
}

// serve does kube-proxy's part for the API server's calls to a webhook. The lab's Service addresses are on loopback.
func (k *processKubelet) serve(ctx context.Context, pod *corev1.Pod, process *podProcess) error {
	if len(process.listeners) > len(k.reach) {
		return nil
	}
	services, err := k.cluster.client.CoreV1().Services(pod.Namespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, service := range services.Items {
		selected := len(service.Spec.Selector) > 0
		for key, text := range service.Spec.Selector {
			selected = selected && pod.Labels[key] == text
		}
		if port := service.Spec.Ports[0]; selected && port.Port == 443 {
			return process.expose(fmt.Sprint(service.Spec.ClusterIP, ":", port.Port), port.TargetPort.IntValue())
		}
	}
	return nil
}
