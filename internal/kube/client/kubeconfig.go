package client

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"

	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/tools/clientcmd/api"

	"github.com/runner/runner/internal/source"
)

// loadContext keeps one context of a kubeconfig, and takes in the files that it names through readFile.
// It reports whether that changed anything.
func loadContext(text []byte, context string, readFile func(string) ([]byte, error)) (config *api.Config, changed bool, err error) {
	config, err = clientcmd.Load(text)
	if err != nil {
		return nil, false, errors.New("it is not a valid kubeconfig")
	}
	original := config.DeepCopy()
	config.CurrentContext = cmp.Or(context, config.CurrentContext)
	if err := api.MinifyConfig(config); err != nil {
		return nil, false, err
	}
	inline := func(name *string, into *[]byte) {
		if *name != "" && len(*into) == 0 && err == nil {
			*into, err = readFile(*name)
		}
		*name = ""
	}
	for _, cluster := range config.Clusters {
		inline(&cluster.CertificateAuthority, &cluster.CertificateAuthorityData)
	}
	for _, login := range config.AuthInfos {
		if provider := login.AuthProvider; provider != nil {
			return nil, false, fmt.Errorf("it logs in through the auth provider %s, whose renewed tokens could not be saved to this "+
				"kubeconfig. Use one with a token or a certificate", provider.Name)
		}
		if login.Exec != nil {
			return nil, false,
				errors.New("it logs in through a program, which is not run from this kubeconfig. Use one with a token or a certificate")
		}
		token := []byte(login.Token)
		inline(&login.ClientCertificate, &login.ClientCertificateData)
		inline(&login.ClientKey, &login.ClientKeyData)
		inline(&login.TokenFile, &token)
		login.Token = string(bytes.TrimSpace(token))
	}
	return config, !reflect.DeepEqual(original, config), err
}

// PortableKubeconfig returns the text of a local kubeconfig for use in a pod, and the secrets in it.
func PortableKubeconfig(text []byte, file, context string) (portable []byte, secrets []string, err error) {
	config, changed, err := loadContext(text, context, func(name string) ([]byte, error) {
		return os.ReadFile(source.Join(source.Dir(file), name))
	})
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", file, err)
	}
	if changed {
		text, err = clientcmd.Write(*config)
	}
	for _, login := range config.AuthInfos {
		secrets = append(secrets, login.Token, login.Password, string(login.ClientKeyData))
	}
	return text, append(secrets, string(text)), err
}
