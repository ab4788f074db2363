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
	var name string
	root := &cobra.Command{Use: "vault", Short: "Encrypt and decrypt in Ansible Vault's format"}
	f.addVault(root.PersistentFlags())
	add := func(use, short string, args cobra.PositionalArgs, run func(*vault.Keyring, []string) error) *cobra.Command {
		cmd := &cobra.Command{Use: use, Short: short, Args: args, RunE: func(cmd *cobra.Command, args []string) error {
			keyring, err := f.keyring(cmd.Context(), strings.HasPrefix(use, "encrypt"))
			if err != nil {
				return err
			}
			return run(keyring, args)
		}}
		root.AddCommand(cmd)
		return cmd
	}
	add("encrypt FILE...", "Encrypt files in place", cobra.MinimumNArgs(1), (*vault.Keyring).EncryptFiles)
	add("decrypt FILE...", "Decrypt files in place", cobra.MinimumNArgs(1), (*vault.Keyring).DecryptFiles)
	add("view FILE", "Print an encrypted file", cobra.ExactArgs(1), func(keyring *vault.Keyring, args []string) error {
		plain, _, err := keyring.OpenFile(args[0])
		_, _ = os.Stdout.Write(plain)
		return err
	})
	add("edit FILE", "Edit an encrypted file with $EDITOR", cobra.ExactArgs(1), func(keyring *vault.Keyring, args []string) error {
		return keyring.Edit(args[0], cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi"))
	})
	add("encrypt_string [TEXT]", "Print a !vault value; without TEXT, of standard input", cobra.MaximumNArgs(1),
		func(keyring *vault.Keyring, args []string) error {
			var input io.Reader = os.Stdin
			if len(args) == 1 {
				input = strings.NewReader(args[0])
			}
			text, err := keyring.EncryptString(name, input)
			fmt.Print(text)
			return err
		}).Flags().StringVarP(&name, "name", "n", "", "the variable's name")
	return root
}

func (f *flags) keyring(ctx context.Context, confirm bool) (*vault.Keyring, error) {
	f.askVaultPass = f.askVaultPass || len(f.VaultPasswordFiles) == 0 && os.Getenv("ANSIBLE_VAULT_PASSWORD_FILE") == ""
	if err := f.askPasswords(); err != nil {
		return nil, err
	}
	if f.askVaultPass && confirm && isTerminal(os.Stdin) {
		if again, err := ask("The same again: ", true); err != nil || again != f.VaultPassword {
			return nil, cmp.Or(err, errors.New("the passwords differ"))
		}
	}
	keyring, err := vault.NewKeyring(ctx, f.VaultPassword, f.VaultPasswordFiles)
	if err == nil && len(keyring.Passwords) == 0 {
		err = errors.New("the vault password is empty")
	}
	return keyring, err
}
