"""Models A to D of the DLR paper (Kruspe et al., TREC Incident Streams 2018)."""
