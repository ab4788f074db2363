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
	const encrypts, opens = true, false
	withKeyring := func(encrypts bool, run func(*vault.Keyring, []string) error) func(*cobra.Command, []string) error {
		return func(cmd *cobra.Command, args []string) error {
			keyring, err := f.keyring(cmd.Context(), encrypts)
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
		Use: "decrypt FILE...", Short: "Decrypt files in place", Args: cobra.MinimumNArgs(1),
		RunE: withKeyring(opens, (*vault.Keyring).DecryptFiles),
	}, &cobra.Command{
		Use: "view FILE", Short: "Print an encrypted file", Args: cobra.ExactArgs(1), RunE: withKeyring(opens, viewVault),
	}, &cobra.Command{
		Use: "edit FILE", Short: "Edit an encrypted file with $EDITOR", Args: cobra.ExactArgs(1), RunE: withKeyring(opens, editVault),
	})
	return root
}

func viewVault(keyring *vault.Keyring, args []string) error {
	plain, _, err := keyring.OpenFile(args[0])
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(plain)
	return err
}

func editVault(keyring *vault.Keyring, args []string) error {
	return keyring.Edit(args[0], cmp.Or(os.Getenv("VISUAL"), os.Getenv("EDITOR"), "vi"))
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

// keyring asks for a password if none is named. One that is to encrypt is typed twice.
func (f *flags) keyring(ctx context.Context, encrypts bool) (*vault.Keyring, error) {
	named := len(f.VaultPasswordFiles) > 0 || os.Getenv("ANSIBLE_VAULT_PASSWORD_FILE") != ""
	typed := f.askVaultPass || !named
	f.askVaultPass = typed
	if err := f.askPasswords(); err != nil {
		return nil, err
	}
	if typed && encrypts && isTerminal(os.Stdin) {
		again, err := ask("The same again: ", true)
		if err != nil {
			return nil, err
		}
		if again != f.VaultPassword {
			return nil, errors.New("the passwords differ")
		}
	}
	keyring, err := vault.NewKeyring(ctx, f.VaultPassword, f.VaultPasswordFiles)
	if err == nil && len(keyring.Passwords) == 0 {
		return nil, errors.New("the vault password is empty")
	}
	return keyring, err
}
