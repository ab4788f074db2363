package client

import (
	"bytes"
	"net/http"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"

	"github.com/runner/runner/internal/kube"
)

// newDynamic makes a client that decodes an object at once. client-go's own first goes through its text three more times,
// to find out a type that makes no difference here.
func newDynamic(config *rest.Config, connections *http.Client) (dynamic.Interface, error) {
	config = dynamic.ConfigFor(config)
	config.NegotiatedSerializer = directSerializer{config.NegotiatedSerializer}
	api, err := rest.UnversionedRESTClientForConfigAndClient(config, connections)
	return dynamic.New(api), err
}

type directSerializer struct{ runtime.NegotiatedSerializer }

func (s directSerializer) DecoderToVersion(decoder runtime.Decoder, version runtime.GroupVersioner) runtime.Decoder {
	return directDecoder{s.NegotiatedSerializer.DecoderToVersion(decoder, version)}
}

type directDecoder struct{ usual runtime.Decoder }

func (d directDecoder) Decode(
	data []byte, kind *schema.GroupVersionKind, into runtime.Object,
) (runtime.Object, *schema.GroupVersionKind, error) {
	if _, isObject := into.(*kube.Object); isObject && bytes.HasPrefix(data, []byte("{")) {
		return unstructured.UnstructuredJSONScheme.Decode(data, kind, into)
	}
	return d.usual.Decode(data, kind, into)
}
