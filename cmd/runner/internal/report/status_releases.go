package report

import (
	"fmt"
	"io"

	"github.com/runner/runner/internal/kube/status"
)

func releaseTable(w io.Writer, roles []status.Role) {
	var rows [][]string
	for _, role := range roles {
		release := role.Release
		if release == nil {
			continue
		}
		name := role.Name + either(role.ID != role.Name, " ("+role.ID+")", "")
		state := either(role.Healthy, "healthy", "NOT HEALTHY") + ", " + release.State
		rows = append(rows, []string{name, state, release.Chart, release.Version, fmt.Sprint(release.Revision), fmt.Sprint(role.Objects)})
	}
	statusTable(w, "RELEASE\tSTATE\tCHART\tVERSION\tREVISION\tOBJECTS", rows)
}
