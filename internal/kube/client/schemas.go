package client

import (
	"bytes"
	"context"
	"encoding/json"
	"strings"
	"sync/atomic"

	"github.com/runner/runner/internal/concurrent/once"
	"github.com/runner/runner/internal/kube"
)

// schemaCache holds the cluster's OpenAPI definitions. They are large, so a change only has their index read again.
type schemaCache struct {
	expiries atomic.Int64
	// indexes has one for each count of expiries. byAddress has the definitions, whose address holds a hash of them.
	indexes   once.Map[int64, schemaIndex]
	byAddress once.Map[string, map[string]any]
}

type schemaIndex struct {
	Paths map[string]struct{ ServerRelativeURL string }
}

func (s *schemaCache) expire() { s.indexes.Forget(s.expiries.Add(1) - 1) }

// Definitions returns the schemas of ref's API version by name, or nil. It does not retry: without them, the server has the last word.
func (c *Client) Definitions(ctx context.Context, ref kube.Ref) map[string]any {
	index, _ := c.schemas.indexes.Get(c.schemas.expiries.Load(), func() (index schemaIndex, err error) {
		text, err := c.getJSON(ctx, "/openapi/v3")
		if err == nil {
			err = json.Unmarshal(text, &index)
		}
		return index, err
	})
	entry, listed := index.Paths[strings.TrimPrefix(apiPath(ref), "/")]
	if !listed {
		return nil
	}
	definitions, _ := c.schemas.byAddress.Get(entry.ServerRelativeURL, func() (map[string]any, error) {
		document, err := c.getJSON(ctx, "/openapi/v3"+apiPath(ref))
		if err != nil {
			return nil, err
		}
		return definitionsIn(document)
	})
	return definitions
}

// definitionsIn does not read the document's paths, which are most of it. A quote inside a text has a backslash before it,
// so only keys can match.
func definitionsIn(document []byte) (definitions map[string]any, err error) {
	if _, rest, found := bytes.Cut(document, []byte(`"components":{"schemas":`)); found {
		err = json.NewDecoder(bytes.NewReader(rest)).Decode(&definitions)
		return definitions, err
	}
	var whole struct {
		Components struct{ Schemas map[string]any }
	}
	err = json.Unmarshal(document, &whole)
	return whole.Components.Schemas, err
}

func (c *Client) getJSON(ctx context.Context, path string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	return c.REST().Get().AbsPath(path).SetHeader("Accept", "application/json").DoRaw(ctx)
}
