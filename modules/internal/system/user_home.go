package system

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
)

func sshKeyArgs() []module.Arg {
	return append([]module.Arg{
		module.Flag("generate_ssh_key", false, "Make an SSH key for it, with the host's ssh-keygen, unless it has one."),
		module.Word("ssh_key_type", "The key's type.").WithDefault("rsa"),
		module.Number("ssh_key_bits", "Its size."),
		module.Path("ssh_key_file", "Its file, from the home folder; by default .ssh/id_TYPE."),
		module.Line("ssh_key_comment", "Its comment."),
	}, module.Unsupported("ssh-keygen would show it among its arguments.", "ssh_key_passphrase")...)
}

func sshKeyFile(a module.Args, user account) string {
	file := cmp.Or(a.String("ssh_key_file"), ".ssh/id_"+a.String("ssh_key_type"))
	if path.IsAbs(file) {
		return file
	}
	return fileplan.Child(user[homeColumn], file)
}

// homeCommands makes a home folder that is missing, and the SSH key.
func homeCommands(ctx context.Context, c *module.Call, user account) (commands []module.Command, err error) {
	a, owner := c.Args, user[idColumn]+":"+user[gidColumn]
	exists := func(name string) bool {
		at, errLook := fileplan.Locate(ctx, c, name, false)
		err = cmp.Or(err, errLook)
		return at.Exists
	}
	if home := user[homeColumn]; a.Bool("create_home") && path.IsAbs(home) && !exists(home) {
		defaults, errRead := c.ReadText(ctx, module.Read("/etc/login.defs"))
		err = cmp.Or(err, errRead)
		commands = append(commands, module.Argv("mkdir", "-p", "--", home))
		if skeleton := cmp.Or(a.String("skeleton"), "/etc/skel"); exists(skeleton) && skeleton != "/dev/null" {
			commands = append(commands, module.Argv("cp", "-RPp", "--", skeleton+"/.", home))
		}
		commands = append(commands, module.Argv("chmod", "--", homeMode(defaults, a.String("umask")), home),
			module.Argv("chown", "-hR", "--", owner, home))
	}
	key := sshKeyFile(a, user)
	if !a.Bool("generate_ssh_key") || !a.Bool("force") && (exists(key) || exists(key+".pub")) {
		return commands, err
	}
	if folder := path.Dir(key); !exists(folder) {
		commands = append(commands, module.Argv("mkdir", "-m", "700", "--", folder), module.Argv("chown", "-h", "--", owner, folder))
	}
	comment := option(a, "ssh_key_comment", "-C", "")
	if comment == nil && c.Ansible {
		machine, errName := c.ReadText(ctx, module.Query("uname", "-n"))
		comment, err = []string{"-C", "ansible-generated on " + strings.TrimSpace(machine)}, cmp.Or(err, errName)
	}
	generate := slices.Concat([]string{"ssh-keygen", "-q", "-t", a.String("ssh_key_type"), "-N", "", "-f", key},
		module.Only(a.Int("ssh_key_bits") > 0, "-b", a.String("ssh_key_bits")), comment)
	return append(commands, module.Argv("rm", "-f", "--", key, key+".pub"), module.Argv(generate...),
		module.Argv("chown", "-h", "--", owner, key, key+".pub")), err
}

// homeMode reads login.defs as useradd does.
func homeMode(loginDefs, umask string) string {
	settings := map[string]string{}
	for line := range strings.Lines(loginDefs) {
		if fields := strings.Fields(line); len(fields) == 2 {
			settings[fields[0]] = fields[1]
		}
	}
	mask, _ := strconv.ParseUint(cmp.Or(umask, settings["UMASK"], "022"), 8, 32)
	return cmp.Or(settings["HOME_MODE"], fileplan.Octal(0o777&^uint32(mask)))
}

func describeSSHKey(ctx context.Context, c *module.Call, result *module.Result, user account) error {
	if !c.Args.Bool("generate_ssh_key") {
		return nil
	}
	key := sshKeyFile(c.Args, user)
	public, errRead := c.ReadText(ctx, module.Read(key+".pub"))
	fingerprint, err := c.ReadText(ctx, module.Query("ssh-keygen", "-l", "-f", key+".pub"))
	result.SetText("ssh_key_file", key)
	result.SetText("ssh_public_key", strings.TrimSpace(public))
	result.SetText("ssh_fingerprint", strings.TrimSpace(fingerprint))
	return cmp.Or(errRead, err)
}
