package mcptasks

import (
	"encoding/json"
	"fmt"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// capabilities is a JSON object in which each key names something that a client
// can do, and holds an object of the same kind. The SDK's own type does not
// serve: it cannot leave out roots, and its accessors fall back on what the
// session declared, which does not count.
type capabilities map[string]any

// declaredIn returns what one request declares. That is nil under an older
// protocol, where it is the session that declares.
func declaredIn(meta mcp.Meta) capabilities {
	if version, _ := meta[mcp.MetaKeyProtocolVersion].(string); version < firstVersion {
		return nil
	}
	return capabilities(meta).at(mcp.MetaKeyClientCapabilities)
}

func declaresTasks(meta mcp.Meta) bool {
	return declaredIn(meta).at("extensions", Extension) != nil
}

// at returns the object at the end of a path of keys, or nil.
func (c capabilities) at(path ...string) capabilities {
	for _, key := range path {
		c, _ = c[key].(map[string]any)
	}
	return c
}

func (c capabilities) add(path ...string) {
	for _, key := range path {
		if c.at(key) == nil {
			c[key] = map[string]any{}
		}
		c = c.at(key)
	}
}

func (c capabilities) has(path ...string) bool {
	// An elicitation that names neither mode stands for forms.
	if len(path) == 2 && path[1] == "form" && c.at(path[0], "url") == nil {
		path = path[:1]
	}
	return c.at(path...) != nil
}

// checkDeclared returns the protocol's error if a request with this meta must
// not be shown all of the input requests.
func checkDeclared(meta mcp.Meta, requests map[string]json.RawMessage) error {
	declared, missing := declaredIn(meta), capabilities{}
	for key, encoded := range requests {
		var request inputRequest
		if err := json.Unmarshal(encoded, &request); err != nil {
			return fmt.Errorf("inputRequests[%q]: %w", key, err)
		}
		if path := request.needs(); path != nil && !declared.has(path...) {
			missing.add(path...)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return missingCapabilities("the tool asks for input of a kind that the request does not declare", missing)
}

// needs returns the path of the capability that a client must have to be sent r.
func (r inputRequest) needs() []string {
	switch r.Method {
	case methodElicit:
		if r.Params.Mode == "url" {
			return []string{"elicitation", "url"}
		}
		return []string{"elicitation", "form"}
	case methodSample:
		if len(r.Params.Tools) > 0 || r.Params.ToolChoice != nil {
			return []string{"sampling", "tools"}
		}
		return []string{"sampling"}
	case methodRoots:
		return []string{"roots"}
	default:
		return nil
	}
}
