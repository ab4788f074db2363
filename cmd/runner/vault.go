package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/runner/runner/internal/vault"
)

func vaultCommand() *cobra.Command {
	var f flags
	var name, label string
	const encrypts, opens = true, false
	withKeyring := func(encrypts bool, run func(*vault.Keyring, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			keyring, err := f.keyring(cmd.Context(), encrypts)
			if err == nil && label != "" {
				err = keyring.EncryptWith(label)
			}
			if err != nil {
				return err
			}
			return run(keyring, args)
		}
	}
	encryptString := &cobra.Command{
		Use: "encrypt_string [TEXT]", Short: "Print a !vault value; without TEXT, of standard input", Args: cobra.MaximumNArgs(1),
		RunE: withKeyring(encrypts, func(keyring *vault.Keyring, args []string) error { return printVaultValue(keyring, name, args) }),
	}
	encryptString.Flags().StringVarP(&name, "name", "n", "", "the variable's name")
	root := &cobra.Command{Use: "vault", Short: "Encrypt and decrypt in Ansible Vault's format"}
	f.addVault(root.PersistentFlags())
	root.AddCommand(encryptString, &cobra.Command{
		Use: "encrypt FILE...", Short: "Encrypt files in place", Args: cobra.MinimumNArgs(1),
		RunE: withKeyring(encrypts, (*vault.Keyring).EncryptFiles),
	}, &cobra.Command{
		Use: "create FILE", Short: "Write a new encrypted file with $EDITOR", Args: cobra.ExactArgs(1), RunE: withKeyring(encrypts, createVault),
	})
	for _, encrypting := range root.Commands() {
		encrypting.Flags().StringVar(&label, "encrypt-vault-id", "", "the `label` of the password to encrypt with (default: the first)")
	}
	root.AddCommand(rekeyCommand(&f), &cobra.Command{
		Use: "decrypt FILE...", Short: "Decrypt files in place", Args: cobra.MinimumNArgs(1),
		RunE: withKeyring(opens, (*vault.Keyring).DecryptFiles),
	}, &cobra.Command{
		Use: "view FILE", Short: "Print an encrypted file", Args: cobra.ExactArgs(1), RunE: withKeyring(opens, viewVault),
	}, &cobra.Command{
		Use: "edit FILE", Short: "Edit an encrypted file with $EDITOR", Args: cobra.ExactArgs(1), RunE: withKeyring(opens, editVault),
	})
	return root
}

func rekeyCommand(f *flags) *cobra.Command {
	var id string
	cmd := &cobra.Command{
		Use: "rekey FILE...", Short: "Encrypt files with a new password", Args: cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			old, err := f.keyring(cmd.Context(), false)
			if err != nil {
				return err
			}
			files, typed, err := askVaultIDs([]string{cmp.Or(id, "prompt")}, "New vault password", true)
			if err != nil {
				return err
			}
			next, err := vault.NewKeyring(cmd.Context(), "", files, typed...)
			if err != nil {
				return err
			}
			return old.RekeyFiles(args, next)
		},
	}
	cmd.Flags().StringVar(&id, "new-vault-password-file", "", "`file` that holds the new password; without it, that is asked for")
	cmd.Flags().StringVar(&id, "new-vault-id", "", "the same as `LABEL@FILE` or LABEL@prompt")
	cmd.MarkFlagsMutuallyExclusive("new-vault-password-file", "new-vault-id")
	return cmd
}

func viewVault(keyring *vault.Keyring, args []string) error {
	plain, _, err := keyring.OpenFile(args[0])
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(plain)
	return err
}

func editorCommand() string { return cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi") }

func editVault(keyring *vault.Keyring, args []string) error {
	return keyring.Edit(args[0], editorCommand())
}
func createVault(keyring *vault.Keyring, args []string) error {
	return keyring.Create(args[0], editorCommand())
}

func printVaultValue(keyring *vault.Keyring, name string, args []string) error {
	var input io.Reader = os.Stdin
	if len(args) == 1 {
		input = strings.NewReader(args[0])
	}
	text, err := keyring.EncryptString(name, input)
	if err != nil {
		return err
	}
	_, err = fmt.Print(text)
	return err
}

// keyring asks for a password if none is named.
func (f *flags) keyring(ctx context.Context, encrypts bool) (*vault.Keyring, error) {
	ids := f.vaultIDs()
	if f.askVaultPass || len(ids) == 0 {
		ids = append([]string{"prompt"}, ids...)
	}
	files, typed, err := askVaultIDs(ids, "Vault password", encrypts)
	if err != nil {
		return nil, err
	}
	return vault.NewKeyring(ctx, "", files, typed...)
}

func (f *flags) vaultIDs() []string {
	if file := os.Getenv("ANSIBLE_VAULT_PASSWORD_FILE"); file != "" && len(f.VaultPasswordFiles) == 0 {
		return []string{file}
	}
	return f.VaultPasswordFiles
}

// askVaultIDs asks for each id that is prompt or LABEL@prompt, and returns the others as files.
func askVaultIDs(ids []string, question string, twice bool) (files []string, typed []vault.Password, err error) {
	for _, id := range ids {
		label, isPrompt := strings.CutSuffix("@"+id, "@prompt")
		if !isPrompt {
			files = append(files, id)
			continue
		}
		password := vault.Password{Label: strings.TrimPrefix(label, "@")}
		password.Text, err = askVaultPassword(question, password.Label, twice)
		if err != nil {
			return nil, nil, err
		}
		typed = append(typed, password)
	}
	return files, typed, nil
}

// askVaultPassword has one that is to encrypt typed twice, on a terminal.
func askVaultPassword(question, label string, twice bool) (string, error) {
	if label != "" {
		question += " (" + label + ")"
	}
	answer, err := ask(question+": ", true)
	switch {
	case err != nil:
		return "", err
	case answer == "":
		return "", errors.New("the vault password is empty")
	case !twice || !isTerminal(os.Stdin):
		return answer, nil
	}
	again, err := ask("The same again: ", true)
	if err == nil && again != answer {
		return "", errors.New("the passwords differ")
	}
	return answer, err
}
