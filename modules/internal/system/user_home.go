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
		module.Line("ssh_key_comment", `Its comment; by default "ansible-generated on HOST".`),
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
func homeCommands(ctx context.Context, c *module.Call, user account) ([]module.Command, error) {
	folder, err := homeFolderCommands(ctx, c, user)
	if err != nil || !c.Args.Bool("generate_ssh_key") {
		return folder, err
	}
	key, err := sshKeyCommands(ctx, c, user)
	return append(folder, key...), err
}

func ownerOf(user account) string { return user[idColumn] + ":" + user[gidColumn] }

func exists(ctx context.Context, c *module.Call, name string) (bool, error) {
	at, err := fileplan.Locate(ctx, c, name, false)
	return at.Exists, err
}

func homeFolderCommands(ctx context.Context, c *module.Call, user account) ([]module.Command, error) {
	home := user[homeColumn]
	if !c.Args.Bool("create_home") || !path.IsAbs(home) {
		return nil, nil
	}
	if hasHome, err := exists(ctx, c, home); err != nil || hasHome {
		return nil, err
	}
	defaults, err := c.ReadText(ctx, module.Read("/etc/login.defs"))
	if err != nil {
		return nil, err
	}
	commands := []module.Command{module.Argv("mkdir", "-p", "--", home)}
	skeleton := cmp.Or(c.Args.String("skeleton"), "/etc/skel")
	hasSkeleton, err := exists(ctx, c, skeleton)
	if hasSkeleton && skeleton != "/dev/null" {
		commands = append(commands, module.Argv("cp", "-RPp", "--", skeleton+"/.", home))
	}
	return append(commands, module.Argv("chmod", "--", homeMode(defaults, c.Args.String("umask")), home),
		module.Argv("chown", "-hR", "--", ownerOf(user), home)), err
}

func sshKeyCommands(ctx context.Context, c *module.Call, user account) (commands []module.Command, err error) {
	a, key := c.Args, sshKeyFile(c.Args, user)
	for _, file := range module.Only(!a.Bool("force"), key, key+".pub") {
		if hasFile, err := exists(ctx, c, file); err != nil || hasFile {
			return nil, err
		}
	}
	folder := path.Dir(key)
	hasFolder, err := exists(ctx, c, folder)
	if err != nil {
		return nil, err
	}
	if !hasFolder {
		commands = append(commands, module.Argv("mkdir", "-m", "700", "--", folder), module.Argv("chown", "-h", "--", ownerOf(user), folder))
	}
	machine, err := c.ReadText(ctx, module.Query("uname", "-n"))
	comment := "ansible-generated on " + strings.TrimSpace(machine)
	if a.Has("ssh_key_comment") {
		comment = a.String("ssh_key_comment")
	}
	generate := slices.Concat([]string{"sh", "-c", generateKey, key, "-t", a.String("ssh_key_type"), "-C", comment},
		module.Only(a.Int("ssh_key_bits") > 0, "-b", a.String("ssh_key_bits")))
	return append(commands, module.Argv(generate...), module.Argv("chown", "-h", "--", ownerOf(user), key, key+".pub")), err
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
