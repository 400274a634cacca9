package rig

import "net/http"

// Function returns the metadata of a function of one int, with the given body.
func Function(sql string) Object {
	const written = 1_700_000_000_000
	return Object{
		"function-uuid": "7c1d5a52-3e0b-4f7a-9b64-2d8e6f0a1c35", "format-version": 1,
		"definitions": []Object{{
			"definition-id": "int", "parameters": []Object{{"name": "x", "type": "int"}},
			"return-type": "int", "function-type": "udf", "current-version-id": 1,
			"versions": []Object{{
				"version-id": 1, "timestamp-ms": written, "representations": []Object{{"type": "sql", "dialect": "spark", "sql": sql}},
			}},
		}},
		"definition-log": []Object{{"timestamp-ms": written, "definition-versions": []Object{{"definition-id": "int", "version-id": 1}}}},
	}
}

// FunctionPath returns the path that loads a function in a namespace of one level.
func FunctionPath(namespace, name string) string {
	return NamespacePath(namespace) + "/functions/" + Escape(name)
}

// PutFunction asks for a function to be created or replaced.
func (c *Client) PutFunction(namespace, name string, metadata any) Reply {
	c.T.Helper()
	return c.Do(http.MethodPut, Management+FunctionPath(namespace, name), metadata)
}

// DropFunction asks for a function to be removed.
func (c *Client) DropFunction(namespace, name string) Reply {
	c.T.Helper()
	return c.Delete(Management + FunctionPath(namespace, name))
}
