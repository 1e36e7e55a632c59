package mcptasks_test

import (
	"net/http"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

//nolint:staticcheck // Sampling and roots are deprecated, but tools may still ask for them.
func TestAClientIsAskedOnlyForWhatItDeclares(t *testing.T) {
	var (
		form       = &mcp.ElicitParams{Message: "name?"}
		link       = &mcp.ElicitParams{Message: "sign in", URL: "https://example.com"}
		sample     = &mcp.CreateMessageParams{MaxTokens: 5}
		withTools  = &mcp.CreateMessageWithToolsParams{Tools: []*mcp.Tool{{Name: "t"}}}
		withChoice = &mcp.CreateMessageWithToolsParams{ToolChoice: &mcp.ToolChoice{Mode: "none"}}
		roots      = &mcp.ListRootsParams{}
	)
	for _, test := range []struct {
		name              string
		requests          mcp.InputRequestMap
		declared, missing string
	}{
		{"a form, undeclared", mcp.InputRequestMap{"a": form}, `{}`, `{"elicitation": {"form": {}}}`},
		{"a form, with a null", mcp.InputRequestMap{"a": form}, `{"elicitation": null}`, `{"elicitation": {"form": {}}}`},
		{"a form, with no mode", mcp.InputRequestMap{"a": form}, `{"elicitation": {}}`, ""},
		{"a form, with only links", mcp.InputRequestMap{"a": form}, `{"elicitation": {"url": {}}}`, `{"elicitation": {"form": {}}}`},
		{"a link, with no mode", mcp.InputRequestMap{"a": link}, `{"elicitation": {}}`, `{"elicitation": {"url": {}}}`},
		{"both modes", mcp.InputRequestMap{"a": form, "b": link}, `{"elicitation": {"form": {}, "url": {}}}`, ""},
		{"sampling, undeclared", mcp.InputRequestMap{"a": sample}, `{}`, `{"sampling": {}}`},
		{"tools, undeclared", mcp.InputRequestMap{"a": withTools}, `{"sampling": {}}`, `{"sampling": {"tools": {}}}`},
		{"a choice of tool, undeclared", mcp.InputRequestMap{"a": withChoice}, `{"sampling": {}}`, `{"sampling": {"tools": {}}}`},
		{"tools, declared", mcp.InputRequestMap{"a": withTools}, `{"sampling": {"tools": {}}}`, ""},
		{
			"several", mcp.InputRequestMap{"a": form, "b": link, "c": sample, "d": roots},
			`{"sampling": {}}`, `{"elicitation": {"form": {}, "url": {}}, "roots": {}}`,
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			setup{handler: asks(test.requests)}.run(t, func(t *testing.T, c client) {
				c.input = decode[object](t, []byte(test.declared))
				task := c.get(c.start())
				if test.missing == "" {
					has(t, task, `{"status": "input_required"}`)
					has(t, c.undeclared().ok("tools/call", work), `{"resultType": "input_required"}`)
					return
				}
				data := `{"requiredCapabilities": ` + test.missing + `}`
				has(t, task, `{"status": "failed", "inputRequests": null}`)
				failure, _ := task["error"].(object)
				has(t, failure, `{"code": -32021, "data": `+data+`}`)
				equal(t, c.undeclared().refused("tools/call", work, undeclared, "input").Error.Data, data)
			})
		})
	}
}

func TestAPollIsShownOnlyWhatItDeclares(t *testing.T) {
	setup{handler: asks(questions("a"))}.run(t, func(t *testing.T, c client) {
		id, other := c.start(), c
		other.input = nil
		r := other.refused("tasks/get", about(id), undeclared, "input")
		equal(t, r.Error.Data, `{"requiredCapabilities": {"elicitation": {"form": {}}}}`)
		if r.status != http.StatusBadRequest {
			t.Errorf("status %d, want 400", r.status)
		}
		wantOpen(t, c.get(id), "a")
		c.update(id, `{"a": `+accept+`}`)
		has(t, other.get(id), `{"status": "completed"}`)
	})
}
