package apitest

import "github.com/sayso-dev/sayso/internal/postgres/pgproxy"

// AddFlakyNode starts another node, which reaches the database at the given URL over a network that the test can break.
func (in *Install) AddFlakyNode(databaseURL string) (*Node, *pgproxy.Proxy) {
	in.t.Helper()
	network := must(pgproxy.Start(in.t.Context(), databaseURL))(in.t)
	in.t.Cleanup(network.Close)
	n := in.AddNode(network.URL)
	// The node must not wait for a broken network as it stops.
	in.t.Cleanup(func() {
		network.Inject(nil)
		network.Heal()
	})
	return n, network
}
