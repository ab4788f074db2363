package lab

import (
	"slices"
	"strings"
)

// StateScript lists every file with its mode and owner, the content of those that are new, the packages and the services.
// It leaves out logs, caches, and what is random or holds the time.
const StateScript = `cd /
set -- / -xdev '(' -path /mnt -o -path /tmp -o -path /var/tmp -o -path /var/log -o -path /var/cache -o -path /var/lib/apt/lists \
  -o -path '/var/lib/postgresql/*/main/*' -o -path /var/lib/systemd -o -path /var/lib/dnf -o -path /var/lib/ntpsec \
  -o -name __pycache__ -o -name .rpmdb -o -name .ansible -o -name '*-old' -o -name '*-' \
  -o -path /root/.local -o -path /var/lib/runner ')' -prune -o
find "$@" -printf '%p %y %m %u %g %l\n' | sed -E 's/\.[0-9]+\.[0-9-]+@[0-9:]+~/.BACKUP/'
find "$@" -type f -cnewer /run/host/container-manager -regextype posix-extended \
  ! -regex '.*(ssh_host_rsa_key.*|/id_.*|snakeoil.*|/pam.d/sshd.*)' \
  -exec sha1sum {} + | sed -E 's/\.[0-9]+\.[0-9-]+@[0-9:]+~/.BACKUP/; s/^(\S+)  (.*)/\2 holds \1/'
sed 's/^\(# Updated by Ansible\).*/\1/' /etc/pam.d/sshd | cat -n | sed 's/^/pam /'
ssh-keygen -l -f /etc/ssh/ssh_host_rsa_key | cut -d' ' -f1,3-
dpkg-query -W -f 'package ${Package} ${Version} ${Status}\n'
systemctl list-unit-files --no-legend | awk '{print "unit", $1, $2}'
systemctl list-units --no-legend --plain --type=service,socket --state=running,listening,failed |
  awk '$1 !~ /^(run-|systemd-|user)/ {print "active", $1, $4}'`

// State returns the lines of StateScript.
func (b *Box) State() ([]string, error) {
	out, err := b.Run(StateScript)
	lines := strings.Split(strings.TrimSpace(out), "\n")
	// The script itself runs as a transient unit.
	return slices.DeleteFunc(lines, func(line string) bool { return strings.HasSuffix(line, " transient") }), err
}

// Without returns the lines that are not among others.
func Without(lines, others []string) []string {
	others = slices.Sorted(slices.Values(others))
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		_, found := slices.BinarySearch(others, line)
		return found
	})
}
