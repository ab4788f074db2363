package lab

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
)

// SSHD is one OpenSSH server that stands for many hosts, from 127.0.0.2 upwards.
type SSHD struct {
	Dir, User, Key, KnownHosts, Home string
	Port                             int
	Stop                             func()
}

// StartSSHD starts a server for this user. settings are sshd_config lines that beat the defaults; env is NAME=value.
func StartSSHD(dir string, settings []string, env ...string) (*SSHD, error) {
	current, errUser := user.Current()
	port, errPort := FreePort()
	keygen, errTool := Tool("ssh-keygen")
	s := &SSHD{
		Dir: dir, Port: port, Key: filepath.Join(dir, "key"), KnownHosts: filepath.Join(dir, "known_hosts"),
		Home: filepath.Join(dir, "home"),
	}
	if err := errors.Join(errUser, errPort, errTool, os.MkdirAll(s.Home, 0o755)); err != nil {
		return nil, err
	}
	s.User = current.Username
	if os.Geteuid() == 0 {
		_ = os.MkdirAll("/run/sshd", 0o755) // sshd refuses to start as root without this empty folder
	}
	for name, kind := range map[string]string{"key": "ed25519", "host_key": "ed25519", "host_key_ecdsa": "ecdsa"} {
		if out, err := exec.Command(keygen, "-q", "-t", kind, "-N", "", "-f", filepath.Join(dir, name)).CombinedOutput(); err != nil {
			return nil, fmt.Errorf("ssh-keygen: %w: %s", err, out)
		}
	}
	// known_hosts has only the key that a client would not choose by itself. HOME is empty, as a real .bashrc is slow.
	config := strings.Join(append(append([]string{"MaxStartups 2000"}, settings...),
		fmt.Sprint("Port ", port), "ListenAddress 0.0.0.0 rdomain lo", "AllowUsers "+s.User+"@127.*", "PidFile none",
		"HostKey "+dir+"/host_key", "HostKey "+dir+"/host_key_ecdsa", "AuthorizedKeysFile "+s.Key+".pub", "StrictModes no",
		"PasswordAuthentication no", "KbdInteractiveAuthentication no", "Subsystem sftp internal-sftp",
		"SetEnv "+strings.Join(append(env, "HOME="+s.Home), " "), ""), "\n")
	public, err := os.ReadFile(filepath.Join(dir, "host_key.pub"))
	err = errors.Join(err, os.WriteFile(filepath.Join(dir, "sshd_config"), []byte(config), 0o644),
		os.WriteFile(s.KnownHosts, fmt.Appendf(nil, "[127.*]:%d %s", port, public), 0o644))
	if err != nil {
		return nil, err
	}
	s.Stop, err = Serve(port, filepath.Join(dir, "sshd.log"), "sshd", "-D", "-e", "-f", filepath.Join(dir, "sshd_config"))
	return s, err
}

// Address is that of host number n, from 1.
func Address(n int) string { return fmt.Sprintf("127.0.%d.%d", (n-1)/250, (n-1)%250+2) }

// Inventory returns INI for the group "fleet". Each host has an empty folder of its own below roots, in the variable root.
func (s *SSHD) Inventory(hosts int, roots string) (string, error) {
	var b strings.Builder
	b.WriteString("[fleet]\n")
	for n := 1; n <= hosts; n++ {
		root := filepath.Join(roots, fmt.Sprint("node", n))
		if err := os.MkdirAll(root, 0o755); err != nil {
			return "", err
		}
		fmt.Fprintf(&b, "node%d ansible_host=%s root=%s\n", n, Address(n), root)
	}
	fmt.Fprintf(&b, "[fleet:vars]\nansible_port=%d\nansible_user=%s\nansible_ssh_private_key_file=%s\nansible_ssh_common_args=-o UserKnownHostsFile=%s\nrunner_state_dir=%s/state\n",
		s.Port, s.User, s.Key, s.KnownHosts, roots)
	return b.String(), nil
}
