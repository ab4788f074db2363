package etcd

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestCheckRemoval(t *testing.T) {
	// The first member leaves. + is healthy.
	for health, allowed := range map[string]bool{"+": false, "++": true, "-+": true, "+-": false, "-++": true, "++-": false,
		"-++-+": true, "+++--": false} {
		var members []Member
		for i, state := range health {
			members = append(members, Member{ID: fmt.Sprint(i), Healthy: state == '+'})
		}
		assert.Equal(t, allowed, CheckRemoval(members, members[0]) == nil, health)
	}
}

func TestMembersLimitsOnlyTheWaitForAConnection(t *testing.T) {
	const listing = `{"members": [{"ID": "1", "name": "dead1", "clientURLs": ["http://dead1"]},
		{"ID": "2", "name": "dead2", "clientURLs": ["http://dead2"]}, {"ID": "3", "name": "slow", "clientURLs": ["http://slow"]},
		{"ID": "4", "name": "unasked", "clientURLs": ["http://unasked"]}]}`
	// The clock is synctest's, and the connections are pipes.
	synctest.Test(t, func(t *testing.T) {
		dial := func(_ context.Context, _, address string) (net.Conn, error) {
			if strings.HasPrefix(address, "dead") {
				<-t.Context().Done()
				return nil, net.ErrClosed
			}
			near, far := net.Pipe()
			go func() {
				defer far.Close()
				request, err := http.ReadRequest(bufio.NewReader(far))
				assert.NoError(t, err)
				_, _ = io.Copy(io.Discard, request.Body)
				if request.Host == "slow" {
					time.Sleep(2 * time.Second)
				}
				fmt.Fprint(far, "HTTP/1.0 200 OK\r\n\r\n"+listing)
			}()
			return near, nil
		}
		client := &Client{HTTP: &http.Client{Transport: &http.Transport{DialContext: dial}}, Endpoints: []string{"http://own"}}
		limits := map[string]time.Duration{"dead1": 3 * time.Second, "dead2": time.Second, "slow": time.Second, "unasked": NotAsked}

		start := time.Now()
		members, err := client.Members(t.Context(), func(m Member) time.Duration { return limits[m.Name] })
		assert.NoError(t, err)
		assert.Equal(t, 4*time.Second, time.Since(start), "the slow member's two answers, during which the dead ones are waited for")
		assert.Equal(t, []Member{
			{ID: "1", Name: "dead1", Problem: "etcd at dead1 does not answer: no connection within 3s"},
			{ID: "2", Name: "dead2", Problem: "etcd at dead2 does not answer: no connection within 1s"},
			{ID: "3", Name: "slow", Healthy: true},
			{ID: "4", Name: "unasked"},
		}, members)
	})
}

func TestRemoveTrustsOnlyTheList(t *testing.T) {
	for _, c := range []struct {
		status       int
		listed, want string
	}{
		{200, "255", "etcd still lists b"}, {503, "255", "says: unhealthy cluster"}, {503, "1", ""},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if strings.HasSuffix(r.URL.Path, "/remove") {
				w.WriteHeader(c.status)
			}
			fmt.Fprintf(w, `{"message": "unhealthy cluster", "members": [{"ID": %q}]}`, c.listed)
		}))
		err := (&Client{HTTP: server.Client(), Endpoints: []string{server.URL}}).Remove(t.Context(), Member{Name: "b", ID: "ff"})
		server.Close()
		if c.want == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, c.want)
		}
	}
}
