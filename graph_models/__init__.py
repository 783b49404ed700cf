"""Graph2Seq: tables and RDF as graphs, GCN and GraphSAGE encoders, and an attention-GRU decoder."""
