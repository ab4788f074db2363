package report

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/runner/runner/internal/kube/status"
)

// Status writes a table for each part of the cluster that it has, and then the problems.
func Status(w io.Writer, s status.Status) {
	var nodes, controlPlane, members, roles [][]string
	for _, node := range s.Nodes {
		state := either(node.Ready, "ready", "NOT READY") + either(node.Cordoned, ", cordoned", "")
		nodes = append(nodes, []string{node.Name, state, node.Version, either(node.ControlPlane, "control plane", "worker")})
	}
	for _, host := range s.ControlPlane {
		row := []string{host.Host, either(host.Ready, "ready", "NOT READY"), host.Versions["kube-apiserver"]}
		for _, authority := range []bool{false, true} {
			first, exists := status.FirstToExpire(host.Certificates, authority)
			row = append(row, either(exists, first.Expires.Format(time.DateOnly), "-"))
		}
		controlPlane = append(controlPlane, row)
	}
	for _, m := range s.Etcd {
		state := either(m.Healthy, "healthy", "NOT HEALTHY") + either(m.Leader, ", leader", "")
		members = append(members, []string{m.Label(), state, cmp.Or(m.Version, "-"), strings.Join(m.PeerURLs, ",")})
	}
	for _, role := range s.Roles {
		if role.Release != nil {
			continue
		}
		name := role.Name + either(role.ID != role.Name, " ("+role.ID+")", "")
		roles = append(roles, []string{name, either(role.Healthy, "healthy", "NOT HEALTHY"), fmt.Sprint(role.Objects)})
	}
	statusTable(w, "NODE\tSTATE\tKUBELET\tKIND", nodes)
	statusTable(w, "CONTROL PLANE\tSTATE\tAPI SERVER\tCERTIFICATES END\tAUTHORITIES END", controlPlane)
	statusTable(w, "ETCD MEMBER\tSTATE\tVERSION\tPEER URL", members)
	statusTable(w, "ROLE\tSTATE\tOBJECTS", roles)
	releaseTable(w, s.Roles)
	for _, note := range s.Notes {
		fmt.Fprintln(w, "Note: "+Safe(note))
	}
	fmt.Fprintln(w, either(s.Healthy, "The cluster is healthy.", "Problems:"))
	for _, problem := range s.Problems {
		fmt.Fprintln(w, "  "+Safe(problem))
	}
}

func statusTable(w io.Writer, heading string, rows [][]string) {
	if len(rows) == 0 {
		return
	}
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, heading)
	for _, row := range rows {
		fmt.Fprintln(table, Safe(strings.Join(row, "\t")))
	}
	fmt.Fprintln(table)
	_ = table.Flush()
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
