package system

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/runner/runner/modules/internal/moduletest"
)

const (
	testPasswd = "ann:x:1000:1000:Ann:/home/ann:/bin/sh\nbob:x:1001:1001::/home/bob:/bin/sh\n"
	testGroups = "ann:x:1000:\nbob:x:1001:\nsudo:x:27:ann\nweb:x:33:\n"
	testShadow = "ann:$6$old:19000:0:99999:7:::\nbob:!$6$old:19000:0:99999:7::20000:\n"
)

func TestUserCommands(t *testing.T) {
	for args, want := range map[string]string{
		`name: ann, uid: 1000, group: ann, groups: "27", comment: Ann, password: $6$old, expires: -1, password_expire_max: 99999`: "",

		`name: ann, groups: "web, sudo"`:                            "usermod -G sudo,web ann",
		`name: ann, groups: web, append: true`:                      "usermod -G sudo,web ann",
		`name: ann, groups: ""`:                                     "usermod -G  ann",
		`name: ann, home: /srv/ann, move_home: true`:                "usermod -d /srv/ann -m ann",
		`name: ann, uid: 0, non_unique: true, group: web`:           "usermod -g web -u 0 -o ann",
		`name: ann, password: $6$new`:                               "chpasswd -e < ann:$6$new",
		`name: ann, password: $6$new, update_password: on_create`:   "",
		`name: ann, password: $6$new, password_lock: true`:          "chpasswd -e < ann:!$6$new",
		`name: ann, password_lock: true`:                            "usermod -L ann",
		`name: bob, password: $6$old`:                               "",
		`name: bob, password_lock: false`:                           "usermod -U bob",
		`name: bob, expires: 1728000001`:                            "",
		`name: bob, expires: -1`:                                    "usermod -e  bob",
		`name: ann, expires: 1728000001`:                            "usermod -e 2024-10-04 ann",
		`name: ann, password_expire_min: 0, password_expire_max: 9`: "chage -M 9 ann",
		`name: ann, state: absent, remove: true, force: true`:       "userdel -f -r ann",
		`name: "1000", state: absent`:                               "",
		`name: web, system: true, create_home: false`:               "useradd -r -N -M web",
		`name: new, home: /srv/a/new, uid_min: 5000`:                "mkdir -p -- /srv/a; useradd -d /srv/a/new -K UID_MIN=5000 -m new",
		`name: new, groups: [nobody]`:                               "there is no group nobody",
	} {
		a := moduletest.Args(t, userModule(), args)
		commands, err := userCommands(a, userState{
			passwd: parseAccounts(testPasswd).with(nameColumn, a.String("name")), groups: parseAccounts(testGroups),
			shadow: parseAccounts(testShadow).with(nameColumn, a.String("name")),
		})
		if err != nil {
			assert.EqualError(t, err, want, args)
		} else {
			assert.Equal(t, want, moduletest.Spell(commands...), args)
		}
	}
}

func TestAccountsOnAHost(t *testing.T) {
	host := moduletest.Host{
		Files: map[string]string{
			passwdFile: testPasswd, groupFile: testGroups, "/home/ann/": "", "/etc/skel/": "", "/etc/login.defs": "UMASK 027\n",
		},
		Queries: map[string]string{"r_managers": "useradd", "r_account group ldap": "ldap:x:5000:\n"},
	}
	for args, want := range map[string]string{
		`name: ann`:                     "",
		`name: bob, create_home: false`: "",
		`name: ann, group: ldap`:        "usermod -g ldap ann",
		`name: bob`: "mkdir -p -- /home/bob; cp -RPp -- /etc/skel/. /home/bob; " +
			"chmod -- 0750 /home/bob; chown -hR -- 1001:1001 /home/bob",
	} {
		plan, ran := host.Do(t, userModule(), args)
		assert.Equal(t, want, ran, args)
		assert.Equal(t, want != "", plan.Changed, args)
	}
	for args, want := range map[string]string{
		`name: web, gid: 33`: "", `name: web, gid: 27, non_unique: true`: "groupmod -g 27 -o web", `name: "33", state: absent`: "",
		`name: new, system: true, gid_max: 9`: "groupadd -r -K GID_MAX=9 new", `name: web, state: absent, force: true`: "groupdel -f web",
	} {
		_, ran := host.Do(t, groupModule(), args)
		assert.Equal(t, want, ran, args)
	}
}

func TestAuthorizedKeys(t *testing.T) {
	const (
		one = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAA"
		two = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAB"
	)
	for args, want := range map[string]string{
		`key: "` + one + ` old"`:                          "# note\n" + one + "  old\n",
		`key: "` + one + ` old", comment: new`:            "# note\n" + one + " new\n",
		`key: "pty ` + one + `", key_options: "restrict"`: "# note\nrestrict " + one + "\n",
		`key: "` + two + `"`:                              "# note\n" + one + "  old\n" + two + "\n",
		`key: "` + two + `", exclusive: true`:             two + "\n",
		`key: "rsa-sha2-256 damaged"`:                     "# note\n" + one + "  old\nrsa-sha2-256 damaged\n",
		`key: ""`:                                         "# note\n" + one + "  old\n",
		`key: "` + one + `", state: absent`:               "# note\n",
	} {
		a := moduletest.Args(t, authorizedKeyModule(), args)
		keys, err := parseKeys(a.String("key"))
		assert.NoError(t, err)
		assert.Equal(t, want, editAuthorizedKeys(a, keys, "# note\n"+one+"  old\n"), args)
	}
}

func TestParseKey(t *testing.T) {
	for line, want := range map[string]authorizedKey{
		"ssh-rsa cut":                              {key: "ssh-rsa cut"},
		"  ssh-rsa\tAAAA a  ssh-rsa b\r\n":         {key: "ssh-rsa AAAA", comment: "a ssh-rsa b"},
		`command="exec  ssh-agent sh" ssh-dss A c`: {`command="exec  ssh-agent sh"`, "ssh-dss A", "c"},
		"sk-ssh-ed25519-cert-v01@openssh.com A":    {key: "sk-ssh-ed25519-cert-v01@openssh.com A"},
		"# ssh-rsa AAAA":                           {},
		"ssh-rsa":                                  {},
	} {
		assert.Equal(t, want, parseKey(line), line)
	}
	assert.True(t, parseKey(`pty,from="a,b" ssh-rsa A`).equals(parseKey(`from="a,b",pty ssh-rsa A`)))
}
