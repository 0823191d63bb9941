package kubelet

import (
	"cmp"
	"context"
	"log/slog"
	"net/netip"
	"time"

	"github.com/keelson-platform/keelson/internal/client/kube"
	"github.com/keelson-platform/keelson/internal/sandbox/mirror"
)

// PodNetwork holds the pods' addresses, which nothing dials. The range is reserved for benchmarks.
var PodNetwork = netip.MustParsePrefix("198.18.0.0/15")

// outcome is what the kubelet reports of a pod.
type outcome struct {
	phase string
	ready bool
	// waiting is the reason why the containers are not running, if they are not.
	waiting, message string
}

var (
	running   = outcome{phase: "Running", ready: true}
	starting  = outcome{phase: "Running", message: "its process is not ready yet"}
	succeeded = outcome{phase: "Succeeded"}
	onHold    = outcome{phase: "Pending", waiting: "ContainerCreating", message: "held by " + HoldAnnotation}
	delayed   = outcome{phase: "Pending", waiting: "ContainerCreating", message: "delayed by " + DelayAnnotation}
	badDelay  = outcome{phase: "Pending", waiting: "CreateContainerConfigError", message: DelayAnnotation + " must be a duration such as 10s"}
	noImage   = outcome{phase: "Pending", waiting: "ImagePullBackOff", message: "the image tag " + BrokenTag + " cannot be pulled"}
)

type podController struct {
	client     *kube.Client
	runtime    Runtime
	owned      Owned
	changed    mirror.Signal
	pods       *mirror.Mirror[Pod]
	namespaces *mirror.Mirror[object]
	lastIP     netip.Addr
	// arrivals holds, by UID, when each pod was first seen. Its own timestamp has whole seconds only.
	arrivals map[string]time.Time
	// karpenter is nil until the cluster has a real one.
	karpenter *karpenterNodes
}

func runPods(ctx context.Context, client *kube.Client, runtime Runtime, owned Owned, log *slog.Logger) {
	defer runtime.Close()
	changed := mirror.NewSignal()
	c := &podController{
		client: client, runtime: runtime, owned: owned, changed: changed,
		pods:       mirror.Start[Pod](ctx, client, kube.Pods, changed),
		namespaces: mirror.Start[object](ctx, client, kube.Namespaces, changed),
	}
	changed.Drive(ctx, log, c.reconcile)
}

func (c *podController) reconcile(ctx context.Context) error {
	var errs []error
	var runnable, deleted []Pod
	now, earlier := time.Now(), c.arrivals
	c.arrivals = map[string]time.Time{}
	pods, withKarpenter := c.pods.List(), c.owned(karpenterGroup)
	if withKarpenter {
		if c.karpenter == nil {
			c.karpenter = watchKarpenter(ctx, c.client, c.changed)
		}
		errs = c.karpenter.register(ctx)
	}
	for _, pod := range pods {
		c.arrivals[pod.UID] = cmp.Or(earlier[pod.UID], now)
		namespace, _ := c.namespaces.Get("", pod.Namespace)
		delay, delayErr := time.ParseDuration(cmp.Or(pod.Annotations[DelayAnnotation], namespace.Annotations[DelayAnnotation], "0"))
		due := c.arrivals[pod.UID].Add(delay)
		switch {
		case pod.DeletionTimestamp != "":
			if pod.DeletionGrace > 0 {
				deleted = append(deleted, pod)
			}
		case pod.Spec.NodeName == "" && withKarpenter && c.karpenter.neededBy(pod):
			errs = append(errs, c.karpenter.schedule(ctx, pod, pods))
		case pod.Spec.NodeName == "":
			errs = append(errs, bind(ctx, c.client, pod, nodeName))
		case pod.finished():
		case pod.broken():
			errs = append(errs, c.report(ctx, pod, noImage))
		case pod.Status.Phase != "Running" && held(pod.Meta, c.namespaces):
			errs = append(errs, c.report(ctx, pod, onHold))
		case pod.Status.Phase != "Running" && delayErr != nil:
			errs = append(errs, c.report(ctx, pod, badDelay))
		case pod.Status.Phase != "Running" && now.Before(due):
			time.AfterFunc(time.Until(due), c.changed.Raise)
			errs = append(errs, c.report(ctx, pod, delayed))
		default:
			runnable = append(runnable, pod)
		}
	}
	states := c.runtime.Sync(runnable, c.changed)
	for _, pod := range deleted {
		if _, ending := states[pod.UID]; !ending {
			errs = append(errs, c.client.DeleteAtOnce(ctx, pod.In(kube.Pods), pod.UID))
		}
	}
	for _, pod := range runnable {
		errs = append(errs, c.report(ctx, pod, outcomeOf(pod, states)))
	}
	return failures(errs)
}

func outcomeOf(pod Pod, states map[string]State) outcome {
	switch state, hasProcess := states[pod.UID]; {
	case !hasProcess && pod.Spec.RestartPolicy != "Always":
		return succeeded
	case !hasProcess || state.Ready:
		return running
	case state.Problem == "":
		return starting
	default:
		return outcome{phase: "Running", waiting: "CrashLoopBackOff", message: state.Problem}
	}
}

func (c *podController) report(ctx context.Context, pod Pod, o outcome) error {
	if pod.Status.Phase == o.phase && pod.Ready() == o.ready && pod.Status.Message == o.message {
		return nil
	}
	ip := pod.Status.PodIP
	if ip == "" {
		if c.lastIP = c.lastIP.Next(); !PodNetwork.Contains(c.lastIP) {
			c.lastIP = PodNetwork.Addr().Next()
		}
		ip = c.lastIP.String()
	}
	now := time.Now().UTC().Format(time.RFC3339)
	state := fields{"running": fields{"startedAt": now}}
	if o == succeeded {
		state = fields{"terminated": fields{"exitCode": 0, "reason": "Completed", "startedAt": now, "finishedAt": now}}
	} else if o.waiting != "" {
		state = fields{"waiting": fields{"reason": o.waiting, "message": o.message}}
	}
	var containers []fields
	for _, container := range pod.Spec.Containers {
		containers = append(containers, fields{"name": container.Name, "image": container.Image, "ready": o.ready, "state": state})
	}
	ready := "False"
	if o.ready {
		ready = "True"
	}
	return setStatus(ctx, c.client, kube.Pods, pod.Meta, fields{
		"phase": o.phase, "message": o.message, "startTime": cmp.Or(pod.Status.StartTime, now),
		"hostIP": nodeIP, "podIP": ip, "podIPs": []fields{{"ip": ip}},
		"containerStatuses": containers,
		"conditions": []fields{
			{"type": "PodScheduled", "status": "True"},
			{"type": "Initialized", "status": "True"},
			{"type": "ContainersReady", "status": ready, "lastTransitionTime": now},
			{"type": "Ready", "status": ready, "lastTransitionTime": now},
		},
	})
}
