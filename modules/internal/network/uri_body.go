package network

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"net/textproto"
	"net/url"
	"path"
	"strings"

	"github.com/runner/runner/internal/lang/python"
	"github.com/runner/runner/internal/module"
	"github.com/runner/runner/internal/module/fileplan"
	"github.com/runner/runner/internal/value"
	"github.com/runner/runner/modules/internal/web"
)

const formType = "application/x-www-form-urlencoded"

func setBody(ctx context.Context, c *module.Call, request *web.Request) (err error) {
	read := func(name string) (string, error) { return fileToSend(ctx, c, name) }
	body, format := c.Args["body"], c.Args.String("body_format")
	text := c.Args.String("body")
	switch {
	case c.Args.Has("src"):
		text, err = read(c.Args.String("src"))
	case format == "json" && !body.IsString():
		text = string(value.JSONStyle{Spaced: true, ASCII: true, AsWritten: true}.Append(nil, body, 0))
	case format == "form-urlencoded" && (body.IsMap() || body.IsList()):
		text, err = encodeForm(body)
	case format == "form-multipart":
		text, request.ContentType, err = encodeMultipart(body, read)
	}
	if format == "json" {
		request.ContentType = "application/json"
	} else if format == "form-urlencoded" || format == "raw" && (c.Args.Has("body") || c.Args.Has("src")) {
		request.ContentType = formType // Ansible's default too, as it is curl's.
	}
	request.Body = io.NewSectionReader(strings.NewReader(text), 0, int64(len(text)))
	return err
}

func fileToSend(ctx context.Context, c *module.Call, name string) (string, error) {
	if c.Args.Bool("remote_src") {
		return fileplan.ReadFile(ctx, c, name)
	}
	file, err := c.Env.FindFile(name)
	if err != nil {
		return "", err
	}
	data, err := c.Env.ReadFile(file)
	return string(data), err
}

// encodeForm takes a map, or a list of pairs. A list stands for the same field several times, and null for none.
func encodeForm(body value.Value) (string, error) {
	pairs := body.Items()
	for key, item := range body.Entries() {
		pairs = append(pairs, value.List(key, item))
	}
	var fields []string
	for _, pair := range pairs {
		if !pair.IsList() || pair.Len() != 2 {
			return "", errors.New("the body of a form must be a map, or a list of pairs")
		}
		name, given := pair.Items()[0], pair.Items()[1]
		items := []value.Value{given}
		if given.IsList() {
			items = given.Items()
		}
		for _, item := range items {
			text, err := python.Str(item)
			if err != nil || item.IsMap() {
				return "", cmp.Or(err, fmt.Errorf("the field %s of a form cannot be a map", name.KeyName()))
			}
			if !item.IsNull() {
				fields = append(fields, url.QueryEscape(name.KeyName())+"="+url.QueryEscape(text))
			}
		}
	}
	return strings.Join(fields, "&"), nil
}

// encodeMultipart takes a map of texts, and of maps with content or filename, and perhaps mime_type.
func encodeMultipart(body value.Value, read func(name string) (string, error)) (text, contentType string, err error) {
	if !body.IsMap() {
		return "", "", errors.New("the body of a multipart form must be a map")
	}
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	for name, field := range body.Sorted() {
		header, content, err := formPart(name, field, read)
		if err != nil {
			return "", "", err
		}
		// Writing to a buffer cannot fail.
		part, _ := writer.CreatePart(header)
		_, _ = io.WriteString(part, content)
	}
	err = writer.Close()
	return out.String(), writer.FormDataContentType(), err
}

func formPart(name string, field value.Value, read func(name string) (string, error)) (_ textproto.MIMEHeader, content string, err error) {
	disposition := map[string]string{"name": name}
	header := func(kind string) textproto.MIMEHeader {
		return textproto.MIMEHeader{"Content-Disposition": {mime.FormatMediaType("form-data", disposition)}, "Content-Type": {kind}}
	}
	if field.IsString() {
		return header("text/plain"), field.AsString(), nil
	}
	file, content := field.Field("filename").AsString(), field.Field("content").AsString()
	if content == "" && file == "" {
		return nil, "", fmt.Errorf("the field %s must be a string, or a map with content or filename", name)
	}
	if content == "" {
		content, err = read(file)
	}
	if file != "" {
		disposition["filename"] = path.Base(file)
	}
	return header(cmp.Or(field.Field("mime_type").AsString(), mime.TypeByExtension(path.Ext(file)), "application/octet-stream")), content, err
}
