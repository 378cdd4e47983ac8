package postgres

import (
	"cmp"
	"fmt"
	"os"
	"strings"
)

const (
	defaultRepository = "https://repo.maven.apache.org/maven2"
	// mirrorVariable names a Maven repository to download from instead.
	mirrorVariable = "SAYSO_POSTGRES_MIRROR"

	// Clusters made with the download need its major version for as long as
	// they live, so a new major is added beside this one and does not replace it.
	releaseMajor   = 17
	releaseVersion = "17.11.0"
)

// artifact is one platform's jar from zonky's embedded-postgres-binaries.
type artifact struct {
	platform string
	size     int64
	sha256   string
}

var artifacts = map[string]artifact{
	"linux/amd64":   {"linux-amd64", 14987378, "0dd7b72b6f335b8ecfb355fa24c5781e8a93edd09880bb77eb52ebbf29b3e96d"},
	"linux/arm64":   {"linux-arm64v8", 14015430, "8b042e0ea418b1927d95399207950da0734d27fe01e29503ade3bdc464ad4c2b"},
	"darwin/amd64":  {"darwin-amd64", 62141006, "d464ff178e9860ba204662ac23fa547504b7fd392392ff2fb92e3fd73b5bdb64"},
	"darwin/arm64":  {"darwin-arm64v8", 62141006, "a1c2786acb0c398f9b2d76806fc52f5dc8b222cbc8e9383a9b9702084daaf3a5"},
	"windows/amd64": {"windows-amd64", 23812556, "98040fae18dd9633ff95932125b0cecf0a45a1a9312e216e2a33ad03a31d4251"},
}

// release is a build of Postgres that can be downloaded.
type release struct {
	artifact   // Zero where the platform has none.
	repository string
	cacheDir   func() (string, error)
}

func pinnedRelease(platform string) release {
	return release{artifacts[platform], cmp.Or(os.Getenv(mirrorVariable), defaultRepository), os.UserCacheDir}
}

func (r release) url() string {
	return fmt.Sprintf("%s/io/zonky/test/postgres/%[2]s/%[3]s/%[2]s-%[3]s.jar",
		strings.TrimRight(r.repository, "/"), "embedded-postgres-binaries-"+r.platform, releaseVersion)
}
