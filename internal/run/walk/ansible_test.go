package walk

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/runner/runner/internal/source"
	"github.com/runner/runner/internal/source/download"
)

func TestOnlyAServerThatDoesNotAnswerIsOutOfReach(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	problem := func() *source.Problem {
		_, err := download.Get(t.Context(), download.Request{URL: server.URL})
		require.Error(t, err)
		return source.At(source.Position{}, err)[0]
	}
	assert.False(t, isOutOfReach(problem()))
	server.Close()
	assert.True(t, isOutOfReach(problem()))
}
