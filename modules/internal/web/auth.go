package web

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/runner/runner/internal/module"
)

// offerLogin adds the credentials that are sent before the server has asked for any.
func offerLogin(c *module.Call, request *http.Request) {
	user, password := c.Args.String("url_username"), c.Args.String("url_password")
	if user != "" && c.Args.Bool("force_basic_auth") {
		request.SetBasicAuth(user, password)
	}
	if user != "" || request.URL.User != nil || !c.Args.Bool("use_netrc") {
		return
	}
	user, password = netrcLogin(request.Context(), c, request.URL.Hostname())
	if user != "" && password != "" {
		request.SetBasicAuth(user, password)
	}
}

func hideCredentials(c *module.Call, request *http.Request) {
	if credential := request.Header.Get("Authorization"); credential != "" {
		c.Env.Secrets().Add(credential[strings.IndexByte(credential, ' ')+1:])
	}
	if password, ok := request.URL.User.Password(); ok {
		c.Env.Secrets().Add(password)
	}
}

var authScheme = regexp.MustCompile(`(?i)(?:^|,)\s*(basic|digest)\b`)

// send makes a request, and makes it again with the task's user and password if the task's own server asks for them.
func send(c *module.Call, client *http.Client, request *http.Request) (*http.Response, error) {
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	last, user := response.Request, c.Args.String("url_username")
	hasLogin := user != "" && last.URL.Host == request.URL.Host && last.Header.Get("Authorization") == ""
	if response.StatusCode != http.StatusUnauthorized || !hasLogin {
		return response, nil
	}
	offered := map[string]bool{}
	for _, match := range authScheme.FindAllStringSubmatch(strings.Join(response.Header.Values("WWW-Authenticate"), ","), -1) {
		offered[strings.ToLower(match[1])] = true
	}
	if len(offered) == 0 {
		return response, nil
	}
	_ = response.Body.Close()
	if !offered["basic"] {
		return nil, module.NotSupported("the server asks for digest authentication, which is not supported. Run curl in a command")
	}
	again := last.Clone(request.Context())
	if last.Body != nil {
		again.Body, _ = request.GetBody()
	}
	again.SetBasicAuth(user, c.Args.String("url_password"))
	hideCredentials(c, again)
	return client.Do(again)
}
