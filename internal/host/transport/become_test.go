package transport

import (
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

type typed struct{ strings.Builder }

func (*typed) Close() error { return nil }

// Each case is what sudo or sudo-rs writes to standard error, a byte at a time. PROMPT stands for the one that it was given.
func TestSudoConversations(t *testing.T) {
	const advice = ". Give -K, or set ansible_become_password"
	for _, c := range []struct{ said, typed, want string }{
		{"sudo: a password is required\n", "", "sudo: a password is required" + advice},
		{"sudo-rs: interactive authentication is required\n", "", "sudo-rs: interactive authentication is required" + advice},
		{"PROMPTSorry, try again.\nPROMPT", "pw\n", "the sudo password is wrong"},
		{"PROMPTDas hat nicht funktioniert.\nPROMPT", "pw\n", "the sudo password is wrong"},
		{"PROMPTsudo: 1 incorrect password attempt\n", "pw\n", "the sudo password is wrong"},
		{"[sudo: PROMPT] Password: \nsudo: Authentication failed, try again.\n[sudo: PROMPT] Password: ", "pw\n", "the sudo password is wrong"},
		{"[sudo: PROMPT] Password: \nsudo: maximum 1 incorrect authentication attempts\n", "pw\n", "the sudo password is wrong"},
		{
			"[sudo: PROMPT] Password: \nsudo: Account or password is expired, reset your password and try again\n", "pw\n",
			"sudo: Account or password is expired, reset your password and try again",
		},
		{"PROMPTann is not in the sudoers file.\n", "pw\n", "ann is not in the sudoers file."},
		{"", "", "sudo did not answer"},
	} {
		become := Become{User: "root", Password: "pw"}
		stdin := &typed{}
		stderr, feed := io.Pipe()
		watch := watchStderr(&process{stdin: stdin, stderr: stderr}, become)
		for _, b := range []byte(strings.ReplaceAll(c.said, "PROMPT", watch.prompt)) {
			_, _ = feed.Write([]byte{b})
		}
		require.NoError(t, feed.Close())
		<-watch.done
		require.Equal(t, c.want, (&refusal{become, watch.text(), watch.settle()}).explain())
		require.Equal(t, c.typed, stdin.String(), "the password is given once, and only when asked for")
	}
}

func TestSudoMayAskWhenThereIsAPassword(t *testing.T) {
	for flags, want := range map[string]string{
		"": "-S -H", "-H -S -n": "-S -H -S -S", "-Hni": "-S -SHi", "--non-interactive -E": "-S -S -E", "-gadmin": "-S -gadmin",
	} {
		require.Equal(t, want+" -p P", strings.ReplaceAll(Become{Password: "pw", Flags: flags}.sudoFlags("P"), "'", ""))
	}
}

func TestPromptsOfSuAndDoas(t *testing.T) {
	for said, want := range map[string]bool{
		"Password: ": true, "banner\n密码：": true, "\rdoas (ann@host) password: ": true,
		"su: ": false, "su: warning: cannot change directory to /x: ": false, "Note:\n": false, "": false,
	} {
		_, prompted := (&stderrWatch{become: Become{Method: Su}}).cutPrompt(said)
		require.Equal(t, want, prompted, said)
	}
}
