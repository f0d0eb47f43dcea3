package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/gin-gonic/gin"

	"github.com/vennkit/venn"
	"github.com/vennkit/venn/internal/fault"
	"github.com/vennkit/venn/internal/importer"
)

const (
	maxUploadBytes = 2 << 30
	maxUploadFiles = 5000
	jsonLinesType  = "application/x-ndjson"
	progressPause  = 100 * time.Millisecond
)

var errUploadTooLarge = fault.TooLarge("an upload can have at most 2 GiB and 5,000 files; `venn import` has no such limit")

func (s *Server) importRoutes() {
	r := s.section("Imports")
	op := r.operation("POST /imports/{kind}", "Import users, items, likes, follows or orders")
	op.Description = "Everything is checked before anything is written. With `Accept: " + jsonLinesType +
		"` the reply is lines of `{\"progress\"}` and then one `{\"report\"}` or `{\"error\"}`."
	kind := &huma.Param{Name: "kind", In: "path", Required: true, Schema: &huma.Schema{Type: huma.TypeString}}
	for _, name := range importer.Kinds() {
		kind.Schema.Enum = append(kind.Schema.Enum, name)
	}
	op.Parameters = append([]*huma.Param{kind}, describeParams(new(importRequest).params())...)
	file := &huma.Schema{Type: huma.TypeString, Format: "binary"}
	op.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: file},
		"multipart/form-data":      {Schema: &huma.Schema{Type: huma.TypeObject, Properties: map[string]*huma.Schema{"file": {Type: huma.TypeArray, Items: file}}}},
	}}
	op.Responses = map[string]*huma.Response{"200": {Description: "The report, or the preview", Content: map[string]*huma.MediaType{
		jsonType: {Schema: &huma.Schema{OneOf: []*huma.Schema{schemaOf[venn.ImportReport](r), schemaOf[venn.ImportPreview](r)}}},
	}}}
	r.handleStream(op, s.postImport)
}

type importRequest struct {
	venn.ImportOptions
	name    string
	preview bool
	headers []string // of the column of each of importer.FieldNames
}

func (in *importRequest) params() []queryParam {
	params := []queryParam{
		{"name", &in.name, "The file's name, when the body is the file itself"},
		{"preview", &in.preview, "Only say how the columns would be read, with the first rows"},
		{"dry_run", &in.DryRun, "Check and count, and write nothing"},
		{"skip_bad_rows", &in.SkipBadRows, "Leave bad rows out and report them"},
		{"encoding", &in.Encoding, "The character set of text that is not UTF-8"},
		{"sheet", &in.Sheet, "The sheet of a workbook"},
		{"replace", &in.Replace, "Users: leave each user in the files with only the files' tags"},
		{"tag_separator", &in.TagSeparator, "Users and items: what separates the tags in a list"},
		{"tag_from", &in.TagFrom, "Users and orders: COLUMN or PREFIX=COLUMN, to make tags such as country:france"},
		{"flag_column", &in.FlagColumns, "Users: a yes-or-no column that stands for the tag of its name"},
		{"min_rating", &in.MinRating, "Likes: keep only the rows rated at least this"},
		{"as_of", &in.AsOf, "Orders: the day, as 2024-01-31, on which to score customers"},
		{"date_order", &in.DateOrder, "Orders: dmy or mdy"},
		{"decimal_mark", &in.DecimalMark, "Orders: a point or a comma"},
	}
	fields := importer.FieldNames()
	in.headers = make([]string, len(fields))
	for i, field := range fields {
		params = append(params, queryParam{strings.ReplaceAll(field, "-", "_") + "_column", &in.headers[i], "The header of this field's column; - is none"})
	}
	return params
}

func (s *Server) postImport(c *gin.Context) {
	var in importRequest
	if err := readParams(c, in.params()); err != nil {
		s.fail(c, err)
		return
	}
	in.Columns = map[string]string{}
	for i, field := range importer.FieldNames() {
		if in.headers[i] != "" {
			in.Columns[field] = in.headers[i]
		}
	}
	kind := c.Param("kind")
	var files venn.ImportFiles
	defer files.Close()
	_, err := venn.PreviewImport(kind, &files, in.ImportOptions) // refuses bad options before the upload
	if err == nil {
		err = receiveFiles(c, &files, cmp.Or(in.name, "upload"))
	}
	var result any
	switch {
	case err != nil:
	case in.preview:
		result, err = venn.PreviewImport(kind, &files, in.ImportOptions)
	case strings.Contains(c.GetHeader("Accept"), jsonLinesType):
		s.importWithProgress(c, kind, &files, in.ImportOptions)
		return
	default:
		result, err = s.app.Import(c.Request.Context(), kind, &files, in.ImportOptions)
	}
	if err != nil {
		s.fail(c, err)
		return
	}
	c.JSON(http.StatusOK, result)
}

// receiveFiles takes the files of a multipart form, or else the body as one file.
func receiveFiles(c *gin.Context, files *venn.ImportFiles, name string) error {
	if c.Request.ContentLength > maxUploadBytes {
		return errUploadTooLarge
	}
	c.Request.Body = http.MaxBytesReader(c.Writer, c.Request.Body, maxUploadBytes)
	var err error
	if c.ContentType() == gin.MIMEMultipartPOSTForm {
		err = receiveForm(c.Request, files)
	} else {
		err = files.Add(name, c.Request.Body)
	}
	switch {
	case errors.As(err, new(*http.MaxBytesError)):
		return errUploadTooLarge
	case err == nil, fault.IsRefusal(err), errors.As(err, new(*fs.PathError)):
		return err
	}
	return fault.Invalid("the upload broke off or is malformed: %v", err)
}

func receiveForm(request *http.Request, files *venn.ImportFiles) error {
	form, err := request.MultipartReader()
	for err == nil {
		part, next := form.NextPart()
		switch {
		case next == io.EOF && len(files.Files) > 0: // not errors.Is: a form that breaks off wraps io.EOF
			return nil
		case next != nil:
			return next
		case part.FileName() == "":
			return fault.Invalid("the form's part %.40q is not a file; options go in the URL", part.FormName())
		case len(files.Files) == maxUploadFiles:
			return errUploadTooLarge
		}
		err = files.Add(part.FileName(), part)
	}
	return err
}

func (s *Server) importWithProgress(c *gin.Context, kind string, files *venn.ImportFiles, opts venn.ImportOptions) {
	c.Header("Content-Type", jsonLinesType)
	c.Header("X-Accel-Buffering", "no")
	send := func(name string, value any) {
		_ = json.NewEncoder(c.Writer).Encode(gin.H{name: value}) // if the caller has gone, the context ends the import
		c.Writer.Flush()
	}
	var sent time.Time
	opts.Progress = func(progress venn.ImportProgress) {
		if progress.Done == 0 || time.Since(sent) > progressPause {
			sent = time.Now()
			send("progress", progress)
		}
	}
	if report, err := s.app.Import(c.Request.Context(), kind, files, opts); err != nil {
		send("error", s.problemOf(err))
	} else {
		send("report", report)
	}
}
