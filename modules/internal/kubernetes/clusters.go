package kubernetes

import (
	"sync"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/kube"
	"github.com/runner/runner/internal/kube/apply"
	"github.com/runner/runner/internal/kube/client"
	"github.com/runner/runner/internal/kube/manifest"
)

// clusters is the state that the Kubernetes modules share during one run.
type clusters struct {
	session     *client.Session
	predictions client.Predictions
	kustomizer  manifest.Kustomizer
	applied     apply.Run
	parsed      once.Map[string, []*kube.Object]
	downloads   once.Map[pinnedURL, []byte]
	helm        helmRun
	// ways holds a *way for each selection that has been tried, and finished each finishedKey.
	ways, finished sync.Map

	mu       sync.Mutex
	expected map[objectName][]expectation
	roles    map[roleKey]*roleCall
	sets     map[setKey[string]]*roleSet
	// blocks holds the role block that has each record, as far as the walk can tell.
	blocks map[setKey[selection]]string
	// unrenderedHandlers holds the handlers whose objects are not known, until they run.
	unrenderedHandlers map[handlerCall]bool
	// patches says of each entry of kube_patches whether it has matched an object.
	patches map[string]bool
}

func newClusters() *clusters {
	return &clusters{
		session: client.NewSession(), expected: map[objectName][]expectation{}, roles: map[roleKey]*roleCall{},
		sets: map[setKey[string]]*roleSet{}, blocks: map[setKey[selection]]string{}, unrenderedHandlers: map[handlerCall]bool{},
		patches: map[string]bool{},
	}
}

// Close gives up the leases.
func (cs *clusters) Close() { cs.session.Close() }
