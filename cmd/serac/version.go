package main

import "runtime/debug"

// version is set by the linker, with -X main.version=.
var version string

// buildVersion returns the linker's version, else the module's, which Go takes from a tag or a commit.
func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "devel"
}
